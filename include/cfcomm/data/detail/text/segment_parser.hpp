#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/data/detail/id_table.hpp>
#include <cfcomm/data/detail/text/record_parser.hpp>
#include <cfcomm/data/detail/text/time_column.hpp>
#include <cfcomm/data/detail/triplets.hpp>

namespace cfcomm::detail::text {

/// The result of parsing one segment of a block of ratings. Line numbers are relative to the segment.
struct ParsedSegment {
  Batch batch{};  ///< The indices are those of the `SegmentParser`.
  std::vector<PendingDate> pending_dates{};
  RowCounts counts{};
  const char* end = nullptr;  ///< The start of the first row that was not parsed.
  std::uint64_t line_count = 0;
  std::optional<Error> error{};       ///< The error that ended the segment.
  std::optional<Error> time_error{};  ///< The first time that could not be parsed.
};

/// The state of one thread. It numbers ids in its own hash tables, so that threads share nothing.
class alignas(128) SegmentParser {
 public:
  /// Parses `text`, and its time column if `reads_times`. Errors are returned, not thrown.
  ParsedSegment parse(Block text, const RecordParser& parser, const RatingValidator& validator,
                      bool reads_times) {
    ParsedSegment segment;
    text.line = 1;
    Tokenizer tokenizer(text, parser.get_layout().separator);
    buffer_.triplets.clear();
    buffer_.times.clear();
    try {
      parse_rows(tokenizer, parser, validator, reads_times, segment);
    } catch (const Error& error) {
      segment.error = error;
    }
    segment.batch = {copy_exactly(buffer_.triplets), copy_exactly(buffer_.times)};
    segment.end = tokenizer.get_position();
    segment.line_count = tokenizer.get_next_line() - 1;
    return segment;
  }

  /// The ids of `side`, by the indices in the batches.
  std::vector<std::string> release_ids(Side side) { return std::move(ids_[side]).release(); }

 private:
  /// The hash slots of this many rows are prefetched before the first is looked up.
  static constexpr std::size_t lookup_batch_size = 32;

  /// An id whose lookup is pending.
  struct PendingId {
    const char* data;
    std::size_t size;
    std::uint64_t hash;
  };

  struct PendingRow {
    PendingId user;
    PendingId item;
    float value;
  };

  /// A copy without spare capacity.
  template <class T>
  static std::vector<T> copy_exactly(const std::vector<T>& values) {
    std::vector<T> copy;
    copy.reserve(values.size());
    prefault(copy);
    copy.assign(values.begin(), values.end());
    return copy;
  }

  [[gnu::always_inline]] static PendingId prefetch_id(const IdTable<std::string>& table,
                                                      std::string_view id) {
    const std::uint64_t hash = compute_byte_fingerprint<true>(id).bits;
    table.prefetch({hash});
    return {id.data(), id.size(), hash};
  }

  [[gnu::always_inline]] static Index add_id(IdTable<std::string>& table, const PendingId& id) {
    return table.add({id.data, id.size}, {id.hash});
  }

  void parse_rows(Tokenizer& tokenizer, const RecordParser& parser, const RatingValidator& validator,
                  bool reads_times, ParsedSegment& segment) {
    const std::optional<std::size_t> value_column = parser.get_layout().rating;
    const std::size_t time_column = parser.get_layout().time.value_or(0);
    std::array<PendingRow, lookup_batch_size> rows{};
    PendingRow* row = rows.data();
    parser.parse_block(tokenizer, segment.counts, [&] [[gnu::always_inline]] (const Record& record) {
      row->value = record.value;
      if (value_column && !validator.validate(row->value)) [[unlikely]] {
        const Error error = validator.make_error(record.value);
        throw make_error(tokenizer.locate(*value_column), error.cause(), error.fields());
      }
      row->user = prefetch_id(ids_.user, record.user);
      row->item = prefetch_id(ids_.item, record.item);
      if (reads_times) {
        const std::string_view field = tokenizer.get_fields()[time_column];
        std::int64_t seconds = parse_epoch_time(field);
        if (seconds < 0) seconds = parse_iso_time(field);
        if (seconds >= 0) {
          buffer_.times.push_back(static_cast<double>(seconds));
        } else {
          reads_times = append_time(tokenizer, time_column, segment);
        }
      }
      if (++row == rows.data() + rows.size()) {
        append_rows(rows);
        row = rows.data();
      }
    });
    append_rows({rows.data(), row});
  }

  [[gnu::noinline]] void append_rows(std::span<const PendingRow> rows) {
    const std::size_t first = buffer_.triplets.size();
    buffer_.triplets.resize(first + rows.size());
    Triplet* triplet = buffer_.triplets.data() + first;
    Fingerprint user_hash{~std::uint64_t{0}};
    Index user = no_index;
    for (const PendingRow& row : rows) {
      // Most files are grouped by user.
      if (row.user.hash != user_hash.bits || !IdTable<std::string>::is_injective(user_hash)) {
        user_hash = {row.user.hash};
        user = add_id(ids_.user, row.user);
      }
      *triplet++ = {user, add_id(ids_.item, row.item), row.value};
    }
  }

  /// The slow path for times. Returns false if the field is not a time.
  [[gnu::noinline]] bool append_time(const Tokenizer& tokenizer, std::size_t column, ParsedSegment& segment) {
    const std::string_view field = tokenizer.get_fields()[column];
    const std::optional<ParsedTime> time = parse_time(field);
    if (!time) {
      segment.time_error = make_time_error(tokenizer.locate(column), field);
      return false;
    }
    if (time->numeric_date) {
      segment.pending_dates.push_back({static_cast<std::uint32_t>(buffer_.times.size()),
                                       static_cast<std::uint32_t>(tokenizer.locate(column).line),
                                       *time->numeric_date});
    }
    buffer_.times.push_back(time->seconds);
    return true;
  }

  BySide<IdTable<std::string>> ids_;
  Batch buffer_;
};

}  // namespace cfcomm::detail::text
