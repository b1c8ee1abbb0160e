#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/serialization.hpp>
#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/model/engine.hpp>
#include <cfcomm/storage/detail/model_registry.hpp>
#include <cfcomm/storage/detail/serialized_attributes.hpp>
#include <cfcomm/storage/detail/serialized_events.hpp>
#include <cfcomm/storage/detail/serialized_ids.hpp>
#include <cfcomm/storage/detail/serialized_patch.hpp>

// The body of a model file, as docs/model-file.md specifies it. A change here needs a new format version.
namespace cfcomm::detail {

inline void write_profiles(Writer& writer, const Profiles& profiles) {
  const RatingMatrix& ratings = profiles.ratings();
  const ValueDomain& domain = ratings.domain();
  writer.write_numbers(domain.feedback, domain.is_scale_declared, domain.scale.low, domain.scale.high,
                       domain.scale.step);
  writer.write_numbers(domain.unrated_marker.has_value(), domain.unrated_marker.value_or(0));
  writer.write_numbers(std::uint64_t{domain.event_weights.size()});
  for (const auto& [type, weight] : domain.event_weights) {
    writer.write_text(type);
    writer.write_numbers(weight);
  }
  writer.write_rows(ratings.seen(Side::user));
  write_events(writer, ratings);
  const auto& [options, mean, biases] = profiles.biases();
  writer.write_numbers(options.user_regularisation, options.item_regularisation,
                       std::uint32_t{options.rounds}, mean);
  writer.write_array(biases.user);
  writer.write_array(biases.item);
}

inline Profiles read_profiles(Reader& reader, Index user_count, Index item_count,
                              const Execution& execution) {
  ValueDomain domain{.feedback = reader.read_enum(Feedback::clicks)};
  reader.read_numbers(domain.is_scale_declared, domain.scale.low, domain.scale.high, domain.scale.step);
  const auto has_marker = reader.read_number<bool>();
  const auto marker = std::bit_cast<float>(reader.read_number<std::uint32_t>());  // may be NaN
  if (has_marker) domain.unrated_marker = marker;
  if (reader.format_version() >= 2)
    domain.event_weights.resize(reader.read_count(sizeof(std::uint64_t) + sizeof(float)));
  for (auto& [type, weight] : domain.event_weights) {
    type = reader.read_text();
    reader.read_numbers(weight);
  }
  RatingsOptions{.feedback = domain.feedback, .event_weights = domain.event_weights}.check();
  SparseRows rows = reader.read_rows(user_count, item_count);
  const RatingValidator validator(
      {.scale = domain.is_scale_declared ? std::optional(domain.scale) : std::nullopt});
  for (float value : rows.values()) {
    if (!is_rated(value) ||
        (validator.validate(value) && (domain.feedback == Feedback::ratings || value >= 0)))
      continue;
    fail("the stored value {} is out of range", value);
  }

  InputRecord input = read_events(reader, rows, domain.feedback);

  Biases biases;
  reader.read_numbers(biases.options.user_regularisation, biases.options.item_regularisation,
                      biases.options.rounds, biases.mean);
  biases.options.check();
  biases.values = {reader.read_array<double>(user_count), reader.read_array<double>(item_count)};
  return {std::move(biases), RatingMatrix(std::move(rows), domain, execution, std::move(input)), execution};
}

inline void write_weights(Writer& writer, const Weights& weights) {
  writer.write_numbers(weights.rating, weights.ranking, weights.popularity_exponent, weights.history_exponent,
                       weights.decay.item_half_life, weights.decay.time_half_life, weights.uses_appeal);
}

inline Weights read_weights(Reader& reader) {
  Weights weights;
  reader.read_numbers(weights.rating, weights.ranking);
  if (reader.format_version() < 2) return weights;
  reader.read_numbers(weights.popularity_exponent, weights.history_exponent, weights.decay.item_half_life,
                      weights.decay.time_half_life, weights.uses_appeal);
  return weights;
}

inline void write_prior(Writer& writer, const PopularityPrior& prior) {
  writer.write_numbers(prior.weight, prior.exponent, prior.discount, prior.appeal,
                       std::uint64_t{prior.trends.size()});
  for (const Trend& trend : prior.trends)
    writer.write_numbers(trend.half_life, trend.weight, trend.exponent, trend.momentum);
}

inline PopularityPrior read_prior(Reader& reader) {
  PopularityPrior prior;
  reader.read_numbers(prior.weight, prior.exponent, prior.discount, prior.appeal);
  if (reader.format_version() >= 2) prior.trends.resize(reader.read_count(4 * sizeof(double)));
  for (Trend& trend : prior.trends)
    reader.read_numbers(trend.half_life, trend.weight, trend.exponent, trend.momentum);
  return prior;
}

inline void write_tasks(Writer& writer, const std::vector<TaskBlend>& tasks) {
  writer.write_numbers(std::uint64_t{tasks.size()});
  for (const auto& [task, terms, prior] : tasks) {
    writer.write_numbers(task, std::uint64_t{terms.size()});
    for (const auto& [term_index, weights] : terms) {
      writer.write_numbers(std::uint64_t{term_index});
      write_weights(writer, weights);
    }
    write_prior(writer, prior);
  }
}

inline std::vector<TaskBlend> read_tasks(Reader& reader) {
  std::vector<TaskBlend> tasks(reader.format_version() >= 2 ? reader.read_count(6 * sizeof(double)) : 0);
  for (auto& [task, terms, prior] : tasks) {
    task = reader.read_enum(RankingTask::session_all_items);
    terms.resize(reader.read_count(7 * sizeof(double)));
    for (TaskTerm& term : terms) term = {reader.read_number<std::uint64_t>(), read_weights(reader)};
    prior = read_prior(reader);
  }
  return tasks;
}

/// Throws unless every term is serializable, and terms of one kind have one type.
inline std::vector<const SerializableTerm*> get_serializable_terms(const Engine& engine) {
  constexpr ErrorFields unsupported{.code = ErrorCode::unsupported};
  std::vector<const SerializableTerm*> terms;
  for (const WeightedTerm& weighted : engine.terms()) {
    const auto* const term = dynamic_cast<const SerializableTerm*>(weighted.term.get());
    if (term == nullptr) {
      fail(unsupported, "the model cannot be saved: its term {:?} is not a SerializableTerm",
           weighted.term->label());
    }
    for (const SerializableTerm* const previous : terms) {
      require(previous->kind() != term->kind() || typeid(*previous) == typeid(*term), unsupported,
              "the model cannot be saved: terms of different types have the kind {:?}", term->kind());
    }
    terms.push_back(term);
  }
  return terms;
}

inline void write_model_body(Writer& writer, const BySide<SerializedIds>& ids, const Engine& engine) {
  const std::vector<const SerializableTerm*> terms = get_serializable_terms(engine);
  writer.write_text(ids.user.type_name);
  writer.write_text(ids.item.type_name);
  for (const Side side : {Side::user, Side::item}) {
    writer.write_array(ids[side].lengths);
    writer.write_text(ids[side].bytes);
    writer.write_numbers(ids[side].appended_count);
  }
  const Training& snapshot = engine.training().snapshot();
  write_profiles(writer, snapshot.profiles());
  for (const Side side : {Side::user, Side::item}) write_attributes(writer, snapshot.attributes(side));
  write_patch(writer, engine.training());
  write_prior(writer, engine.prior());
  writer.write_numbers(engine.item_similarity());
  write_tasks(writer, engine.tasks());
  writer.write_numbers(std::uint64_t{terms.size()});
  for (std::size_t i = 0; i < terms.size(); ++i) {
    write_weights(writer, engine.terms()[i].weights);
    writer.write_text(terms[i]->kind());
    terms[i]->save(writer);
  }
}

/// `receive_ids` is called before the ratings are read, so that wrong id types are reported early.
inline Engine read_model_body(Reader& reader, FunctionRef<void(const BySide<SerializedIds>&)> receive_ids,
                              const ModelRegistry& registry, const Execution& execution) {
  BySide<SerializedIds> ids{{reader.read_text()}, {reader.read_text()}};
  BySide<Index> counts;
  for (const Side side : {Side::user, Side::item}) {
    ids[side].lengths = reader.read_array<std::uint32_t>();
    ids[side].bytes = reader.read_text();
    if (reader.format_version() >= 2) reader.read_numbers(ids[side].appended_count);
    counts[side] = static_cast<Index>(ids[side].lengths.size());
    require(ids[side].appended_count <= counts[side], "{} of {} ids are appended", ids[side].appended_count,
            counts[side]);
  }
  receive_ids(ids);
  const Profiles profiles = read_profiles(reader, counts.user - ids.user.appended_count,
                                          counts.item - ids.item.appended_count, execution);
  Training training(profiles,
                    {read_attribute_table(reader, profiles.ratings().users()),
                     read_attribute_table(reader, profiles.ratings().items())},
                    execution);
  if (reader.format_version() >= 2) training = read_patch(reader, training, counts, execution);
  PopularityPrior prior = read_prior(reader);
  const ItemSimilarity item_similarity =
      reader.format_version() >= 2 ? reader.read_enum(ItemSimilarity::cosine) : ItemSimilarity::graph_term;
  std::vector<TaskBlend> tasks = read_tasks(reader);
  std::vector<WeightedTerm> terms(reader.read_count(2 * sizeof(double)));
  for (auto& [term, weights] : terms) {
    execution.check_stop();
    weights = read_weights(reader);
    const std::string kind = reader.read_text();
    const auto loader = registry.term_loaders.find(kind);
    require(loader != registry.term_loaders.end(),
            "unknown kind of term {:?}; pass its TermLoader to load_model", kind);
    term = loader->second(reader, training, registry.policies, execution);
  }
  require(reader.remaining_bytes() == 0, "{} bytes follow the last term", reader.remaining_bytes());
  return {training, std::move(terms), std::move(prior), item_similarity, std::move(tasks), execution};
}

}  // namespace cfcomm::detail
