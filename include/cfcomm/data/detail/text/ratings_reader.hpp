#pragma once

// Overview of the text parser. Reading n bytes takes O(n) time, and memory for the result and one block.
//
//  1. `BlockReader` reads blocks of complete lines.
//  2. `detect_layout` infers the format, separator, header and columns from the first rows.
//  3. Each block is split at line breaks into one segment per thread. `Tokenizer` finds the fields with a
//     SIMD scan, `RecordParser` validates the rows, and `SegmentParser` converts them to triplets.
//  4. Properties of a whole column are resolved at the end: the order of day and month
//     (time_column.hpp), null and floating-point ids (id_normalization.hpp), and the plausibility of unnamed
//     columns (positional_columns.hpp).
//  5. The threads' ids are merged into sorted `IdMap`s, and `assemble` builds the matrix as for a container.
//
// The other tables (read_tables-inl.hpp) use the same `RecordParser` on one thread.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/data/detail/text/id_normalization.hpp>
#include <cfcomm/data/detail/text/positional_columns.hpp>
#include <cfcomm/data/detail/text/segment_parser.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm::detail::text {

class RatingsReader {
 public:
  RatingsReader(const TextInput& input, const ReadOptions& options, const Execution& execution)
      : options_(options),
        execution_(execution),
        blocks_(input),
        parser_(blocks_, options.event_weights.empty() ? ratings_schema : events_schema, options),
        layout_(parser_.get_layout()),
        validator_(options.values()),
        segment_parsers_(std::min(execution.workers(), max_thread_count)) {
    if (layout_.time_error) set_time_error(*layout_.time_error);
  }

  Ratings<std::string, std::string> read() {
    const std::size_t max_block_size = max_segment_size * segment_parsers_.size();
    for (std::size_t size = 0; !blocks_.is_exhausted();
         size = std::min(4 * size + BlockReader::min_block_size, max_block_size)) {
      execution_.check_stop();
      parse_block(blocks_.read_block(size));
      blocks_.report_progress(execution_);
    }
    complete_dates();
    merge_ids();
    remove_null_ids();
    parser_.check_totals(counts_, count_rows(batches_));
    if (layout_.is_value_positional && !options_.scale && options_.event_weights.empty()) {
      check_positional_columns(batches_, {ids_.user.size(), ids_.item.size()}, locate_value());
    }
    if (!time_error_) return assemble_ratings(std::move(batches_));
    for (Batch& batch : batches_) batch.times = std::vector<double>();
    if (!layout_.rating) return assemble_ratings(std::move(batches_));
    const auto ratings = assemble_ratings(batches_);
    check_repeats_without_times(ratings);
    return ratings;
  }

  const Layout& get_layout() const { return layout_; }
  const SkippedRows& get_skipped_rows() const { return counts_.skipped; }
  const std::optional<Error>& get_time_error() const { return time_error_; }

 private:
  static constexpr unsigned max_thread_count = 8;  // each thread holds a copy of most ids
  static constexpr std::size_t max_segment_size = std::size_t{512} << 10U;

  /// The origin of a batch, for `complete_dates` and `merge_ids`.
  struct BatchSource {
    std::size_t parser_index;
    std::uint64_t line_offset;
    std::vector<PendingDate> pending_dates;
  };

  Location locate_value() const { return parser_.locate(layout_.rating.value_or(0)); }

  void set_time_error(const Error& error) {
    if (options_.times) throw error;
    if (!time_error_) time_error_ = error;
  }

  /// A line break may lie inside quotes, so a block with quotes is not split.
  std::vector<Block> split_block(const Block& block) const {
    std::string_view text = block.text;
    std::size_t count =
        std::clamp<std::size_t>(text.size() / BlockReader::min_block_size, 1, segment_parsers_.size());
    if (count > 1 && text.contains('"')) count = 1;
    std::vector<Block> segments;
    for (; count > 0; --count) {
      const std::size_t line_end = count > 1 ? text.find('\n', text.size() / count) : std::string_view::npos;
      const std::size_t size = line_end == std::string_view::npos ? text.size() : line_end + 1;
      segments.emplace_back(block).text = text.substr(0, size);
      text.remove_prefix(size);
    }
    return segments;
  }

  void parse_block(const Block& block) {
    const std::vector<Block> texts = split_block(block);
    std::vector<ParsedSegment> segments(texts.size());
    parallel_for(execution_, {.count = texts.size()}, [&](Chunk chunk) {
      const std::size_t i = chunk.begin;
      segments[i] = segment_parsers_[i].parse(texts[i], parser_, validator_, layout_.time && !time_error_);
    });
    std::uint64_t line_offset = block.line - 1;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      ParsedSegment& segment = segments[i];
      if (segment.time_error) set_time_error(shift_line(*segment.time_error, line_offset));
      if (segment.error) throw shift_line(*segment.error, line_offset);
      counts_ += segment.counts;
      batches_.push_back(std::move(segment.batch));
      sources_.push_back({i, line_offset, std::move(segment.pending_dates)});
      line_offset += segment.line_count;
    }
    blocks_.consume(segments.back().end, line_offset + 1);
  }

  void complete_dates() {
    if (!layout_.time || time_error_) return;
    DateOrderResolver resolver(options_.date_order, parser_.locate(*layout_.time));
    DateOrder order{};
    try {
      for (const BatchSource& source : sources_) {
        for (const PendingDate& pending : source.pending_dates)
          resolver.add(pending.date, source.line_offset + pending.line);
      }
      order = resolver.resolve();
    } catch (const Error& error) {
      return set_time_error(error);
    }
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      for (const PendingDate& pending : std::exchange(sources_[i].pending_dates, {})) {
        batches_[i].times[pending.row] +=
            static_cast<double>(seconds_per_day * pending.date.count_days(order).value_or(0));
      }
    }
  }

  /// Builds `ids_`, and converts the batches from the indices of their parser to the final ones.
  void merge_ids() {
    BySide<std::vector<Index>> index_maps;
    BySide<std::vector<std::size_t>> map_offsets;  // of each parser's part of the index map
    const auto merge_side = [&](Side side) {
      std::vector<std::string> ids = segment_parsers_[0].release_ids(side);
      map_offsets[side].push_back(0);
      for (SegmentParser& parser : std::span(segment_parsers_).subspan(1)) {
        map_offsets[side].push_back(ids.size());
        std::vector<std::string> more_ids = parser.release_ids(side);
        ids.insert(ids.end(), std::move_iterator(more_ids.begin()), std::move_iterator(more_ids.end()));
      }
      if (!options_.verbatim_ids)
        normalize_ids(ids, parser_.locate_column(side == Side::user ? layout_.user : layout_.item));
      ids_[side] = build_sorted_id_map(std::move(ids), index_maps[side]);
    };
    parallel_invoke(
        execution_, count_rows(batches_), [&] { merge_side(Side::user); }, [&] { merge_side(Side::item); });
    segment_parsers_.clear();
    parallel_for(execution_, {.count = batches_.size(), .grain = 8}, [&](Chunk chunk) {
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
        const std::size_t parser_index = sources_[i].parser_index;
        batches_[i].renumber(std::span(index_maps.user).subspan(map_offsets.user[parser_index]),
                             std::span(index_maps.item).subspan(map_offsets.item[parser_index]));
      }
    });
  }

  /// Removes the rows with a null id, and the ids that occur in no other row.
  void remove_null_ids() {
    const BySide<Index> null_index{find_null_index(ids_.user), find_null_index(ids_.item)};
    if (null_index.user == no_index && null_index.item == no_index) return;
    BySide<std::vector<bool>> is_used{std::vector<bool>(ids_.user.size()),
                                      std::vector<bool>(ids_.item.size())};
    for (Batch& batch : batches_) {
      const bool has_times = layout_.time && !time_error_;
      std::size_t size = 0;
      for (std::size_t i = 0; i < batch.triplets.size(); ++i) {
        const Triplet row = batch.triplets[i];
        if (row.user == null_index.user || row.item == null_index.item) continue;
        is_used.user[row.user] = true;
        is_used.item[row.item] = true;
        if (has_times) batch.times[size] = batch.times[i];
        batch.triplets[size++] = row;
      }
      counts_.skipped.null_id_count += batch.triplets.size() - size;
      batch.triplets.resize(size);
      if (has_times) batch.times.resize(size);
    }
    const std::vector<Index> user_map = remove_unused_ids(ids_.user, is_used.user);
    const std::vector<Index> item_map = remove_unused_ids(ids_.item, is_used.item);
    for (Batch& batch : batches_) batch.renumber(user_map, item_map);
  }

  Ratings<std::string, std::string> assemble_ratings(std::vector<Batch> batches) const {
    ValueHints hints{.has_values = layout_.rating.has_value(), .is_file = true};
    if (layout_.rating && !layout_.header.empty()) hints.column_name = layout_.header[*layout_.rating];
    try {
      return assemble(ids_.user, ids_.item, std::move(batches), options_.values(), hints,
                      counts_.skipped.null_id_count + counts_.skipped.null_value_count, execution_);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_option || error.code() == ErrorCode::cancelled) throw;
      throw make_error(parser_.locate_column(layout_.rating.value_or(0)), error.cause(), error.fields());
    }
  }

  /// Throws `time_error_` if row order, for lack of times, selected among different values of a pair.
  void check_repeats_without_times(const Ratings<std::string, std::string>& ratings) const {
    const Repeats rule = options_.repeats;
    const bool depends_on_order = rule == Repeats::automatic
                                      ? ratings.matrix().feedback() == Feedback::ratings
                                      : rule == Repeats::last || rule == Repeats::first;
    if (!time_error_ || !depends_on_order || ratings.repeated() == 0) return;
    for (const Batch& batch : batches_) {
      for (const Triplet& row : batch.triplets) {
        const float value = ratings.matrix().seen(Side::user)[row.user].find(row.item).value_or(unrated);
        if (!is_rated(value) || !is_rated(row.value) || value == row.value) continue;
        throw Error(
            fmt::format("{} have several ratings, and the time column must decide between them, but {}",
                        format_pair<std::string, std::string>(ids_.user[row.user], ids_.item[row.item]),
                        time_error_->cause()),
            time_error_->fields());
      }
    }
  }

  const ReadOptions& options_;
  const Execution& execution_;
  BlockReader blocks_;
  RecordParser parser_;
  const DetectedLayout& layout_;
  RatingValidator validator_;
  std::vector<SegmentParser> segment_parsers_;
  std::vector<Batch> batches_;
  std::vector<BatchSource> sources_;  // one per batch
  BySide<IdMap<std::string>> ids_;
  RowCounts counts_;
  std::optional<Error> time_error_;
};

}  // namespace cfcomm::detail::text
