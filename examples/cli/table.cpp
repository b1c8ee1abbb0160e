#include <algorithm>
#include <cmath>
#include <string>

#include <cfcomm/data/write.hpp>

#include "flag_values.hpp"
#include "table.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

/// Returns the number of terminal columns that `text` occupies, derived from the padding that fmt adds.
std::size_t get_display_width(std::string_view text) {
  const std::size_t padded_width = 2 * text.size() + 1;
  return padded_width + text.size() - fmt::formatted_size("{:<{}}", text, padded_width);
}

std::string align_columns(std::string_view text, const std::vector<bool>& is_numeric) {
  std::vector<std::string_view> lines = split_text(text, "\n");
  lines.pop_back();
  std::vector<std::size_t> widths(is_numeric.size());
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> cells = split_text(line, "\t");
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], get_display_width(cells[i]));
    }
  }
  std::string aligned;
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> cells = split_text(line, "\t");
    for (std::size_t i = 0; i < cells.size(); ++i) {
      aligned += is_numeric[i] ? fmt::format("{:>{}}  ", cells[i], widths[i])
                               : fmt::format("{:<{}}  ", cells[i], widths[i]);
    }
    aligned.erase(aligned.find_last_not_of(' ') + 1);
    aligned += '\n';
  }
  return aligned;
}

/// Whether a spreadsheet would execute `text` (CSV injection). "-5" and "@ann" are common ids and call
/// nothing, so those prefixes count only together with a function call or an external reference.
bool is_formula(std::string_view text) {
  if (text.empty()) return false;
  if (text[0] == '=') return true;
  return (text[0] == '+' || text[0] == '-' || text[0] == '@') &&
         text.find_first_of("(|!") != std::string_view::npos;
}

}  // namespace

Table::Table(const std::vector<std::string_view>& column_names)
    : is_aligned_(is_output_terminal()), is_numeric_(column_names.size()) {
  for (const std::string_view name : column_names) add_cell(name);
}

void Table::add_cell(std::string_view text) {
  if (is_aligned_) return append_field(escape_unprintable(text));
  if (is_formula(text)) return append_field(quoted_field(fmt::format("'{}", text)));
  // The fast path avoids a copy: tab, line breaks and the quote are all at most '"'.
  const bool is_plain = std::ranges::all_of(text, [](char character) { return character > '"'; });
  is_plain ? append_field(text) : append_field(quoted_field(text));
}

void Table::add_cell(double number) {
  if (is_aligned_) {
    const bool needs_exponent = number != 0 && std::abs(number) < 0.001;
    return append_number(needs_exponent ? fmt::format("{:.1e}", number) : fmt::format("{:.4f}", number));
  }
  std::array<char, 24> digits;
  const std::to_chars_result result = std::to_chars(digits.data(), digits.data() + digits.size(),
                                                    static_cast<float>(number), std::chars_format::general);
  append_number({digits.data(), result.ptr});
}

void Table::append_number(std::string_view digits) {
  if (is_aligned_) is_numeric_[column_] = true;
  append_field(digits);
}

void Table::append_field(std::string_view text) {
  constexpr std::size_t flush_threshold = std::size_t{1} << 16U;
  if (++column_ == is_numeric_.size()) column_ = 0;
  const std::size_t start = buffer_.size();
  buffer_.resize(start + text.size() + 1);
  *std::copy(text.begin(), text.end(), buffer_.data() + start) = column_ == 0 ? '\n' : '\t';
  if (column_ == 0 && buffer_.size() >= flush_threshold && !is_aligned_) flush();
}

void Table::flush() {
  const std::string_view text(buffer_.data(), buffer_.size());
  is_aligned_ ? write_output(align_columns(text, is_numeric_)) : write_output(text);
  buffer_.clear();
}

}  // namespace cfcomm::cli
