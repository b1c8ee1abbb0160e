#pragma once

// The timers' interface to the Python driver: their arguments, inputs, repetition rule and CSR file format.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <limits>
#include <map>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/execution.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/storage/model_file.hpp>

namespace benchmarks {

class Stopwatch {
 public:
  double get_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Arguments of the form NAME=VALUE.
class Job {
 public:
  explicit Job(std::span<char*> arguments) {
    for (const std::string_view argument : arguments) {
      const std::size_t equals = argument.find('=');
      values_.emplace(argument.substr(0, equals), argument.substr(equals + 1));
    }
  }

  const std::string& operator[](const std::string& name) const {
    if (!contains(name)) throw std::invalid_argument(fmt::format("missing argument {}=VALUE", name));
    return values_.at(name);
  }
  bool contains(const std::string& name) const { return values_.contains(name); }
  unsigned get_number(const std::string& name) const {
    return static_cast<unsigned>(std::stoul((*this)[name]));
  }
  cfcomm::Execution get_execution() const { return {.threads = get_number("threads")}; }

  /// Calls `work` up to `runs` times, but not after `budget` seconds. Prints the minimum time, and returns
  /// the last result.
  template <class Work>
  auto measure(Work work, std::string_view label = "seconds") const {
    double min_seconds = std::numeric_limits<double>::infinity();
    const Stopwatch total;
    for (unsigned run = 1;; ++run) {
      const Stopwatch stopwatch;
      auto result = call(work);
      min_seconds = std::min(min_seconds, stopwatch.get_seconds());
      if (run < get_number("runs") && total.get_seconds() < get_number("budget")) continue;
      fmt::print("{}\t{}\n", label, min_seconds);
      return result;
    }
  }

  /// Writes the row, column and entry counts, then the CSR arrays, to the path in the argument `name`.
  void write(const cfcomm::SparseRows& rows, const std::string& name = "result") const {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open((*this)[name], std::ios::binary);
    const auto write_array = [&](auto items) {
      file.write(reinterpret_cast<const char*>(items.data()),
                 static_cast<std::streamsize>(items.size_bytes()));
    };
    const std::array<std::uint64_t, 3> counts{rows.rows(), rows.columns(), rows.entries()};
    write_array(std::span(counts));
    write_array(rows.offsets());
    write_array(rows.indices());
    write_array(rows.values());
    file.close();
  }

  /// The inverse of `write`.
  cfcomm::SparseRows read_matrix(const std::string& name) const {
    std::ifstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open((*this)[name], std::ios::binary);
    using cfcomm::detail::make_large_vector;
    const auto read_array = [&]<class T>(std::vector<T> items) {
      file.read(reinterpret_cast<char*>(items.data()),
                static_cast<std::streamsize>(std::span(items).size_bytes()));
      return items;
    };
    const auto counts = read_array(std::vector<std::uint64_t>(3));
    return {static_cast<cfcomm::Index>(counts[1]),
            read_array(make_large_vector<cfcomm::Offset>(counts[0] + 1)),
            read_array(make_large_vector<cfcomm::Index>(counts[2])),
            read_array(make_large_vector<float>(counts[2]))};
  }

  /// Writes `values` as a result with one dense row.
  void write(std::vector<float> values) const {
    const auto size = static_cast<cfcomm::Index>(values.size());
    std::vector<cfcomm::Index> indices(size);
    std::iota(indices.begin(), indices.end(), 0U);
    write(cfcomm::SparseRows(size, {0, size}, std::move(indices), std::move(values)));
  }

 private:
  /// The result of `work`, or a placeholder if it returns nothing.
  template <class Work>
  static auto call(Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return nullptr;
    } else {
      return work();
    }
  }

  std::map<std::string, std::string> values_;
};

/// Calls `run` with the arguments of the program `name`, and returns the exit status.
inline int run_main(std::string_view name, int argc, char** argv, void (*run)(const Job&)) {
  try {
    run(Job(std::span(argv, static_cast<std::size_t>(argc)).subspan(1)));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", name, error.what());
    return 1;
  }
  return 0;
}

inline auto read_input(const Job& job, const std::string& name = "ratings") {
  cfcomm::ReadOptions options;
  if (job.contains("clicks")) options.feedback = cfcomm::Feedback::clicks;
  return cfcomm::read_ratings(job[name], options, job.get_execution());
}

using Model = cfcomm::Model<std::string, std::string>;

inline Model load_input_model(const Job& job) {
  return cfcomm::load_model<std::string, std::string>(job["model"], job.get_execution());
}

}  // namespace benchmarks
