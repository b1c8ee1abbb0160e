#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cfcomm/model/model.hpp>
#include <cfcomm/presets/fit_options.hpp>
#include <cfcomm/storage/detail/checksum.hpp>

namespace cfcomm::detail {

/// A 64-bit checksum of the inputs of a call, by which ranks compare them. docs/distributed.md lists what
/// it covers.
class InputDigest {
 public:
  template <class... Values>
  static std::uint64_t compute(const Values&... values) {
    InputDigest digest;
    digest.add(values...);
    return digest.checksum_.value();
  }

 private:
  template <class T>
  static constexpr bool is_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

  template <class... Values>
  void add(const Values&... values) {
    (add_value(values), ...);
  }

  template <class Number>
    requires is_number<Number>
  void add_value(Number value) {
    checksum_.add({reinterpret_cast<const char*>(&value), sizeof value});
  }

  template <class T>
  void add_value(std::span<const T> values) {
    add(values.size());
    if constexpr (is_number<T>) {
      checksum_.add({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    } else {
      for (const T& value : values) add(value);
    }
  }

  template <class T>
  void add_value(const std::vector<T>& values) {
    add(std::span(values));
  }

  template <class T>
  void add_value(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  void add_value(std::string_view text) { add(std::span(text)); }

  template <class Id>
  void add_value(const IdMap<Id>& ids) {
    add(ids.size());
    for (const Id& id : ids.ids()) add(std::string_view(IdTraits<Id>::to_bytes(id)));
  }

  void add_value(const SparseRows& rows) {
    add(rows.columns(), rows.offsets(), rows.indices(), rows.values());
  }

  void add_value(const RatingMatrix& ratings) {
    const Scale& scale = ratings.scale();
    add(ratings.seen(Side::user), ratings.feedback(), scale.low, scale.high, scale.step,
        ratings.domain().is_scale_declared, ratings.is_random_part());
    std::vector<Event> events;
    for (Index user = 0; ratings.has_times() && user < ratings.users(); ++user) {
      ratings.get_events(user, events);
      for (const Event& event : events) add(event.item, event.value, event.time);
    }
  }

  void add_value(const Weights& weights) {
    add(weights.rating, weights.ranking, weights.popularity_exponent, weights.history_exponent,
        weights.decay.time_half_life, weights.decay.item_half_life, weights.uses_appeal);
  }

  void add_value(const Trend& trend) { add(trend.half_life, trend.weight, trend.exponent, trend.momentum); }

  void add_value(const PopularityPrior& prior) {
    add(prior.weight, prior.exponent, prior.discount, prior.appeal, prior.trends);
  }

  void add_value(const TermSettings& term) { add(term.name, term.weights, term.damping); }
  void add_value(const TaskSettings& task) { add(task.task, task.terms, task.prior); }

  void add_value(const KindWeight& kind) { add(kind.kind, kind.weight); }

  void add_value(const AttributeSettings& term) {
    const AttributeOptions& options = term.options;
    add(term.weights, options.side, options.neighbours, options.kind_weights, options.similarity_exponent,
        options.rank_exponent, options.gain_exponent, options.popularity_exponent, options.link_weight,
        options.ranking_half_life, options.rating_half_life, options.bias_weight, options.residual_weight);
  }

  void add_value(const Settings& settings) {
    add(settings.biases.user_regularisation, settings.biases.item_regularisation, settings.biases.rounds,
        settings.terms, settings.prior, settings.time.transition_half_life, settings.time.tasks,
        settings.attributes);
  }

  void add_value(const KnownLinks& links) { add(*links.graph()); }

  void add_value(const AttributeTable& table) { add(table.names(), table.by_node()); }

  void add_value(const FitOptions& options) {
    add(options.links, options.known_links, options.seed, options.settings, options.column_limit,
        options.ignore_time, options.half_lives, options.item_attributes.table(),
        options.user_attributes.table());
  }

  void add_value(const WeightedTerm& term) { add(term.weights); }

  /// The terms' graphs are represented by the ratings and the weights from which they were fitted.
  void add_value(const Engine& engine) { add(engine.ratings(), engine.terms(), engine.prior()); }

  Checksum checksum_;
};

}  // namespace cfcomm::detail
