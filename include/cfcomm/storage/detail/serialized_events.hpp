#pragma once

#include <cmath>
#include <cstddef>
#include <tuple>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

inline void write_batch(Writer& writer, const Batch& rows) {
  const auto write_field = [&]<class Field>(Field Triplet::* field) {
    std::vector<Field> values;
    values.reserve(rows.triplets.size());
    for (const Triplet& row : rows.triplets) values.push_back(row.*field);
    writer.write_array(values);
  };
  write_field(&Triplet::value);
  write_field(&Triplet::user);
  write_field(&Triplet::item);
  writer.write_array(rows.times);
}

inline Batch read_batch(Reader& reader, bool has_times) {
  const std::vector<float> values = reader.read_array<float>();
  const std::vector<Index> users = reader.read_array<Index>(values.size());
  const std::vector<Index> items = reader.read_array<Index>(values.size());
  Batch rows{.times = reader.read_array<double>(has_times ? values.size() : 0)};
  rows.triplets.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    require(!std::isinf(values[i]), "the stored event {} has an infinite value", i);
    rows.triplets.push_back({users[i], items[i], values[i]});
  }
  return rows;
}

/// Writes the time of each entry, and the events of the entries that have several.
inline void write_events(Writer& writer, const RatingMatrix& ratings) {
  writer.write_numbers(ratings.has_times());
  if (!ratings.has_times()) return;
  const InputRecord& input = ratings.input_record();
  writer.write_numbers(input.repeats, input.inliers.min, input.inliers.max);
  writer.write_array(input.times);
  write_batch(writer, input.retained_rows);
}

/// Reads the `InputRecord` of the entries `rows`. Files of version 1 have no events.
inline InputRecord read_events(Reader& reader, const SparseRows& rows, Feedback feedback) {
  InputRecord input{.has_known_counts = feedback == Feedback::clicks};
  if (reader.format_version() < 2 || !reader.read_number<bool>()) return input;
  input.repeats = reader.read_enum(Repeats::error);
  reader.read_numbers(input.inliers.min, input.inliers.max);
  input.times = reader.read_array<double>(rows.entries());
  input.retained_rows = read_batch(reader, true);
  const auto& [triplets, times] = input.retained_rows;
  const auto get_key = [&](std::size_t i) { return std::tie(triplets[i].user, triplets[i].item, times[i]); };
  for (std::size_t i = 0; i < triplets.size(); ++i) {
    require((i == 0 || get_key(i - 1) <= get_key(i)) && triplets[i].user < rows.rows() &&
                rows[triplets[i].user].find(triplets[i].item).has_value(),
            "the stored event {} is out of order, or belongs to no entry", i);
  }
  return input;
}

}  // namespace cfcomm::detail
