#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace cfcomm::cli {

/// Writes a result table to standard output: aligned on a terminal, otherwise streamed as tab-separated text.
class Table {
 public:
  explicit Table(const std::vector<std::string_view>& column_names);

  /// Appends cells from left to right. A row ends after its last column.
  template <class... Cells>
  void add_cells(const Cells&... cells) {
    (add_cell(cells), ...);
  }

  /// Writes the buffered rows. Call it once, after the last row.
  void flush();

 private:
  void add_cell(std::string_view text);
  void add_cell(double number);

  template <std::integral Number>
  void add_cell(Number number) {
    std::array<char, 24> digits;
    append_number({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
  }

  template <class Cell>
  void add_cell(const std::optional<Cell>& cell) {
    cell ? add_cell(*cell) : add_cell(std::string_view());
  }

  void append_number(std::string_view digits);
  void append_field(std::string_view text);

  bool is_aligned_;
  std::vector<bool> is_numeric_;  ///< Per column.
  std::size_t column_ = 0;
  fmt::memory_buffer buffer_;  ///< Tab-separated; `flush` aligns it.
};

}  // namespace cfcomm::cli
