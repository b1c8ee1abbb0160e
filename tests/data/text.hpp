#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include <cfcomm/data/read.hpp>

#include "support/test.hpp"

namespace test {

using TextRatings = cfcomm::Ratings<std::string, std::string>;

/// Calls `read`, such as `read_edges`, on a stream of `text` whose path is "f.csv".
template <class Read>
auto read_with(Read read, const std::string& text, const cfcomm::ReadOptions& options = {}) {
  std::istringstream stream(text);
  return read({stream, "f.csv"}, options);
}

inline cfcomm::RatingsFile read_text_file(const std::string& text, const cfcomm::ReadOptions& options = {},
                                          unsigned thread_count = 1) {
  std::istringstream stream(text);
  return cfcomm::read_ratings_file({stream, "f.csv"}, options, {.threads = thread_count});
}

inline TextRatings read_text(const std::string& text, const cfcomm::ReadOptions& options = {},
                             unsigned thread_count = 1) {
  return read_text_file(text, options, thread_count).ratings;
}

/// All entries in order, as "user/item=value@time ".
template <class User, class Item>
std::string format_entries(const cfcomm::Ratings<User, Item>& ratings) {
  const cfcomm::RatingMatrix& matrix = ratings.matrix();
  std::string text;
  cfcomm::Offset position = 0;
  for (cfcomm::Index user = 0; user < matrix.users(); ++user) {
    for (const auto [item, value] : matrix.seen(cfcomm::Side::user)[user]) {
      text += fmt::format("{}/{}={}", ratings.users()[user], ratings.items()[item], value);
      text += matrix.has_times() ? fmt::format("@{} ", matrix.times()[position++]) : " ";
    }
  }
  return text;
}

inline std::string read_entries(const std::string& text, const cfcomm::ReadOptions& options = {}) {
  return format_entries(read_text(text, options));
}

/// The expected fields of an error in the file "f.csv".
struct ExpectedError {
  cfcomm::ErrorCode code;
  std::uint64_t line;
  std::uint64_t column;
  std::string option{};
};

template <class Call>
void check_error(const Call& call, const ExpectedError& expected) {
  const cfcomm::Error error = capture_error(call);
  CAPTURE(error.what());
  CHECK(error.code() == expected.code);
  CHECK(error.path() == "f.csv");
  CHECK(error.line() == expected.line);
  CHECK(error.column() == expected.column);
  CHECK(error.option() == expected.option);
}

inline void check_read_error(const std::string& text, const ExpectedError& expected,
                             const cfcomm::ReadOptions& options = {}) {
  CAPTURE(text.substr(0, 200));
  check_error([&] { return read_text(text, options); }, expected);
}

}  // namespace test
