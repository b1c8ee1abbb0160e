// Any input gives either an `Error` with a path or a valid result, and ratings survive a write and a read.
// Byte 0 selects the function and a prefix, bytes 1 and 2 select the options, and the rest is the file.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

#include <cfcomm/data/read.hpp>
#include <cfcomm/data/read_attributes.hpp>
#include <cfcomm/data/read_tables.hpp>
#include <cfcomm/data/write.hpp>

namespace {

using TextRatings = cfcomm::Ratings<std::string, std::string>;

/// Beginnings of files that mutation would rarely find.
constexpr std::array file_prefixes{"",
                                   "",
                                   "item,kind,value\n",
                                   "user,item,rating,time\n",
                                   "\"user\" \"item\" \"rating\"\n",
                                   "1 2 3 4 5 6\n2 3\n",
                                   "%%MatrixMarket matrix coordinate real general\n",
                                   "%%MatrixMarket matrix coordinate pattern symmetric\n"};

cfcomm::ReadOptions make_options(unsigned layout_bits, unsigned format_bits) {
  constexpr std::array separators{"", "", "", "", ",", " ", "::", "\t;"};
  cfcomm::ReadOptions options{.separator = separators[layout_bits % 8],
                              .times = (layout_bits & 8U) != 0,
                              .format = static_cast<cfcomm::FileFormat>(format_bits % 4),
                              .date_order = static_cast<cfcomm::DateOrder>(format_bits / 4 % 4),
                              .allow_empty = (format_bits & 16U) != 0,
                              .verbatim_ids = (format_bits & 32U) != 0};
  if ((layout_bits & 16U) != 0) options.columns = {.user = 2, .item = 1, .rating = 3};
  if ((layout_bits & 32U) != 0) options.feedback = cfcomm::Feedback::clicks;
  if ((layout_bits & 64U) != 0) options.unrated = 0;
  if ((layout_bits & 128U) != 0) options.header = (layout_bits & 1U) != 0;
  return options;
}

void require(bool condition) {
  if (!condition) std::abort();
}

std::string write_text(const TextRatings& ratings) {
  std::ostringstream text;
  cfcomm::write_ratings(text, ratings);
  return text.str();
}

void check_round_trip(const TextRatings& ratings) {
  ratings.matrix().seen(cfcomm::Side::user).check();
  const std::string text = write_text(ratings);
  if (text.contains('\0')) return;  // rejected if it is in the first block
  std::istringstream stream(text);
  const TextRatings copy = cfcomm::read_ratings(stream, {.separator = "\t",
                                                         .header = true,
                                                         .times = true,
                                                         .feedback = ratings.matrix().feedback(),
                                                         .unrated = cfcomm::unrated,
                                                         .verbatim_ids = true});
  require(write_text(copy) == text);
}

/// Reads the file, and then again as an update of its own table.
void check_attributes(std::istringstream& stream, const cfcomm::ReadOptions& layout, unsigned type_bits) {
  cfcomm::AttributeReadOptions options{.separator = layout.separator,
                                       .header = layout.header,
                                       .allow_empty = layout.allow_empty,
                                       .verbatim_ids = layout.verbatim_ids};
  if (type_bits % 16 <= std::to_underlying(cfcomm::ColumnType::ignore))
    options.column_types = {{2, static_cast<cfcomm::ColumnType>(type_bits % 16)}};
  options.known = cfcomm::read_attributes(stream, options).table();
  options.known.by_node().check();
  stream = std::istringstream(stream.str());
  require(cfcomm::read_attributes(stream, options).ids().size() == options.known.node_count());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  std::string text(data + 3, data + size);
  if (data[0] == 199 && !text.empty()) {  // several blocks, and so several threads
    while (text.size() < 200'000) text += text;
  }
  std::istringstream stream(file_prefixes[data[0] / 8U % 8U] + text);
  const cfcomm::ReadOptions options = make_options(data[1], data[2]);
  TextRatings ratings;
  try {
    switch (data[0] % 8) {
      case 0:
        cfcomm::read_pairs(stream, options);
        break;
      case 1: {
        const cfcomm::EdgeList list = cfcomm::read_edges(stream, options);
        for (const cfcomm::Edge& edge : list.edges)
          require(edge.from < list.nodes.size() && edge.to < list.nodes.size());
        break;
      }
      case 2:
        cfcomm::read_labels(stream, options);
        break;
      case 3: {
        const cfcomm::IdList list = cfcomm::read_id_list(stream, options);
        require(list.users.empty() || list.users.size() == list.ids.size());
        break;
      }
      case 4:
        check_attributes(stream, options, data[2]);
        break;
      default:
        ratings = cfcomm::read_ratings(stream, options, {.threads = 2});
    }
  } catch (const cfcomm::Error& error) {
    require(error.code() == cfcomm::ErrorCode::invalid_option || error.path() == "input");
    return 0;
  }
  if (ratings.size() > 0) check_round_trip(ratings);
  return 0;
}
