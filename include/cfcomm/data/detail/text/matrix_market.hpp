#pragma once

// The Matrix Market coordinate format: a banner, comments, a size line, and one line per entry.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/column_names.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>
#include <cfcomm/data/detail/text/tokenizer.hpp>

namespace cfcomm::detail::text {

struct MatrixMarketHeader {
  bool has_values = true;     ///< False for the field type "pattern".
  bool is_symmetric = false;  ///< Only one triangle is stored.
  std::uint64_t row_count = 0;
  std::uint64_t column_count = 0;
  std::uint64_t entry_count = 0;
  std::uint64_t size_line = 0;  ///< The number of the line that gives the three counts.
};

inline bool has_matrix_market_banner(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::size_t start = text.find_first_not_of('%');
  constexpr std::string_view keyword = "MatrixMarket";
  return (start == 1 || start == 2) && equals_ignoring_case(text.substr(start, keyword.size()), keyword);
}

/// The words of one line.
struct LineWords {
  std::vector<std::string> words{};
  std::uint64_t line = 0;
};

/// Consumes the next non-empty line, without interpreting quotes. There are no words at the end of the input.
inline LineWords read_line_words(BlockReader& blocks) {
  LineWords result;
  while (result.words.empty() && !blocks.is_exhausted()) {
    const Block block = blocks.read_lines(1);
    const std::size_t length = block.text.find_first_of("\r\n");
    for (std::string_view rest = trim(block.text.substr(0, length)); !rest.empty();) {
      rest = trim(rest.substr(result.words.emplace_back(rest.substr(0, rest.find_first_of(" \t"))).size()));
    }
    result.line = block.line;
    const std::size_t break_length = block.text.substr(length).starts_with("\r\n") ? 2 : 1;
    blocks.consume(block.text.data() + length + break_length, block.line + 1);
  }
  return result;
}

/// Consumes everything up to the first entry.
inline MatrixMarketHeader read_matrix_market_header(BlockReader& blocks) {
  const std::string_view path = blocks.get_path();
  const LineWords banner = read_line_words(blocks);
  if (banner.words.size() != 5 || !has_matrix_market_banner(banner.words[0])) {
    throw make_error({path, std::max<std::uint64_t>(banner.line, 1)},
                     "expected the banner \"%%MatrixMarket matrix coordinate FIELD SYMMETRY\"");
  }
  const auto read_keyword = [&](std::size_t column, std::string_view supported) {
    std::string keyword = normalize_name(banner.words[column]);
    if (contains_word(supported, keyword)) return keyword;
    throw make_error({path, banner.line, column},
                     fmt::format("the Matrix Market keyword {} is not supported; expected one of: {}",
                                 quote_for_message(banner.words[column]), trim(supported)),
                     {ErrorCode::unsupported});
  };
  read_keyword(1, " matrix ");
  read_keyword(2, " coordinate ");
  MatrixMarketHeader header{.has_values = read_keyword(3, " real double integer pattern ") != "pattern",
                            .is_symmetric = read_keyword(4, " general symmetric ") == "symmetric"};

  LineWords sizes = read_line_words(blocks);
  while (!sizes.words.empty() && sizes.words[0].starts_with('%')) sizes = read_line_words(blocks);
  header.size_line = std::max(sizes.line, banner.line + 1);
  const auto read_size = [&](std::size_t column) {
    const auto size =
        sizes.words.size() == 3 ? parse_exactly<std::uint64_t>(sizes.words[column]) : std::nullopt;
    if (size) return *size;
    throw make_error({path, header.size_line, column},
                     "expected the Matrix Market size line: the numbers of rows, columns and entries");
  };
  header.row_count = read_size(0);
  header.column_count = read_size(1);
  header.entry_count = read_size(2);
  return header;
}

/// Checks the row and column index of the tokenizer's current entry.
inline void check_matrix_indices(const Tokenizer& tokenizer, const MatrixMarketHeader& header) {
  for (const std::size_t column : {0UZ, 1UZ}) {
    const std::string_view field = tokenizer.get_fields()[column];
    const std::uint64_t max_index = column == 0 ? header.row_count : header.column_count;
    const std::uint64_t index = parse_exactly<std::uint64_t>(field).value_or(0);
    if (index >= 1 && index <= max_index) continue;
    throw make_error(tokenizer.locate(column),
                     fmt::format("expected a Matrix Market index from 1 to {}, got {}", max_index,
                                 quote_for_message(field)));
  }
}

}  // namespace cfcomm::detail::text
