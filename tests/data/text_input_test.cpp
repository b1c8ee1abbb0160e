#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/detail/text/delimiter_scanner.hpp>

#include "data/text.hpp"
#include "support/subprocess.hpp"
#include "support/temporary_directory.hpp"

namespace text_input_test {

using namespace cfcomm;

TEST_CASE("DelimiterScanner agrees with a byte-wise search", "[kernel]") {
  using detail::text::DelimiterScanner;
  constexpr std::string_view others = "ab 0\x0E\x80\xAC\xFF";
  constexpr std::string_view delimiters = ",\t\r\n\x01";
  const unsigned field_length = GENERATE(2U, 10U, 150U);
  detail::Random random(field_length);
  std::string text;
  while (text.size() < 2000) {
    const std::string_view bytes = random.draw_below(field_length) == 0 ? delimiters : others;
    text += bytes[random.draw_below(bytes.size())];
  }
  text.append(100 + DelimiterScanner::window_size, '\n');
  DelimiterScanner scanner(text.data(), ',');
  for (std::size_t position = 0; position < 2000;
       position += 1 + random.draw_below(2U) * random.draw_below(50U)) {
    const char* const match = scanner.find_from(&text[position]);
    position = text.find_first_of(delimiters, position);
    REQUIRE(match == &text[position]);
  }
}

TEST_CASE("a missing file or a directory is an I/O error with its path") {
  const test::TemporaryDirectory directory;
  for (const std::filesystem::path& path : {directory / "missing.csv", directory / ""}) {
    const Error error = test::capture_error([&] { return read_ratings(path); });
    CHECK(error.code() == ErrorCode::io_error);
    CHECK(error.path() == path.string());
  }
}

TEST_CASE("a stream that fails after some rows is an I/O error, whatever its exception mask") {
  struct FailingBuffer : std::stringbuf {
    using std::stringbuf::stringbuf;
    int_type underflow() override { throw std::ios::failure("device error"); }
  };
  const std::ios::iostate mask = GENERATE(std::ios::goodbit, std::ios::badbit | std::ios::failbit);
  FailingBuffer buffer("a,x,1\n");
  std::istream failing(&buffer);
  failing.exceptions(mask);
  CHECK(test::capture_error([&] { return read_ratings(failing); }).code() == ErrorCode::io_error);
  std::istringstream complete("a,x,1\n");
  complete.exceptions(mask);
  CHECK(read_ratings(complete).size() == 1);
}

TEST_CASE("a non-blocking standard input is read to its end") {
  std::array<int, 2> pipe_ends{};
  REQUIRE(pipe2(pipe_ends.data(), O_NONBLOCK) == 0);
  const pid_t reader = test::start_child([&] {
    close(pipe_ends[1]);
    dup2(pipe_ends[0], STDIN_FILENO);
    return static_cast<int>(read_ratings(std::cin, {}, {.threads = 1}).size());
  });
  for (const std::string_view part : {"a,x,1\nb,", "x,2\n", "c,x,3\n"}) {
    CHECK(write(pipe_ends[1], part.data(), part.size()) == std::ssize(part));
    usleep(50'000);
  }
  close(pipe_ends[1]);
  CHECK(test::wait_for_child(reader) == 3);
  close(pipe_ends[0]);
}

TEST_CASE("a failed read of standard input is an I/O error") {
  CHECK(test::run_in_child([] {
          dup2(open("/", O_RDONLY), STDIN_FILENO);  // reading a directory fails with EISDIR
          const auto read = [] { return read_ratings(std::cin, {.allow_empty = true}); };
          return test::capture_error(read).code() == ErrorCode::io_error ? 0 : 1;
        }) == 0);
}

TEST_CASE("read_ratings reports its duration, and can be cancelled") {
  std::string stages;
  std::istringstream text("a,x,1\n");
  read_ratings(text, {}, {.timing = [&](std::string_view stage, double) { stages += stage; }});
  CHECK(stages == "read");
  std::stop_source stop;
  stop.request_stop();
  std::istringstream cancelled_text("a,x,1\n");
  CHECK_THROWS_AS(read_ratings(cancelled_text, {}, {.stop = stop.get_token()}), Cancelled);
}

TEST_CASE("read_ratings reports the bytes read as its progress") {
  const test::TemporaryDirectory directory;
  const std::filesystem::path path = directory / "ratings.csv";
  {
    std::ofstream file(path);
    for (int user = 0; user < 30'000; ++user) file << user << ",1,5\n";
  }
  std::vector<std::uint64_t> byte_counts;
  read_ratings(path, {}, {.progress = [&](const Progress& progress) {
                 CHECK(progress.total == std::filesystem::file_size(path));
                 byte_counts.push_back(progress.done);
               }});
  REQUIRE(byte_counts.size() > 1);
  CHECK(std::is_sorted(byte_counts.begin(), byte_counts.end()));
  CHECK(byte_counts.back() == std::filesystem::file_size(path));
}

}  // namespace text_input_test
