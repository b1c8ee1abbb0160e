#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/lazy.hpp>
#include <cfcomm/model/popularity_prior.hpp>
#include <cfcomm/model/weights.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm {
namespace detail {
class ItemNorms;
class ItemSums;
class TimeStatistics;
struct ItemInputs;
}  // namespace detail

/// The measure of `similar_items` and `bought_together`.
enum class ItemSimilarity : std::uint8_t {
  graph_term,  ///< That of `Engine::graph_term(Side::item)`, or the binary cosine if that is null.
  /// A shrunk cosine from 0 to 1, whatever the terms.
  /// The communities of predicted item links pad a short list.
  cosine,
};

/// A kind of `recommend` query, for which a time-aware model has separate weights.
enum class RankingTask : std::uint8_t {
  new_items,          ///< The items that a user will have next, among those that the user does not have.
  all_items,          ///< Likewise among all items, for `include_seen` and `only_seen`.
  session_new_items,  ///< As `new_items`, for the next event of a `Visitor`.
  session_all_items,  ///< As `all_items`, for the next event of a `Visitor`.
};

/// One use of a term in a `TaskBlend`.
struct TaskTerm {
  std::size_t term_index = 0;  ///< The position among the engine's terms.
  Weights weights{};           ///< The rating weight is unused.
};

/// The weights that replace those of an `Engine` for one `RankingTask`.
struct TaskBlend {
  RankingTask task = RankingTask::new_items;  ///< The queries that it answers.
  std::vector<TaskTerm> terms{};              ///< A term may occur several times, with different decays.
  PopularityPrior prior{};                    ///< The query-independent part of the scores.
};

/// A model by index: biases, a popularity prior and weighted terms. It is immutable, and copies share their
/// memory. rating.hpp, ranking.hpp and explanation.hpp declare its queries.
class Engine {
 public:
  /// O(ratings).
  /// @param training The data on which every term was fitted.
  /// @param terms The terms, none of them null.
  /// @param prior The query-independent part of the scores.
  /// @param item_similarity The measure of the queries for similar items.
  /// @param tasks Other weights for `recommend` and `explain_score`.
  /// @param execution The threads for the trends.
  /// @throws Error if a term is null, or a weight, a term index or a field of `prior` is outside its range.
  Engine(const Training& training, std::vector<WeightedTerm> terms, PopularityPrior prior = {},
         ItemSimilarity item_similarity = ItemSimilarity::graph_term, std::vector<TaskBlend> tasks = {},
         const Execution& execution = {.threads = 1});

  /// For internal use: this engine with a version of its training data in which a patch has changed `users`,
  /// and with the terms for it. O(items + the entries of `users`).
  Engine patch(const Training& training, std::vector<WeightedTerm> terms, std::span<const Index> users) const;

  /// Whether patches have moved the ratings' reference time past `reference_time()` by more than the shortest
  /// half-life of a trend.
  bool has_outdated_trends() const;

  /// The input shared by all terms.
  const Training& training() const { return data_->training; }
  /// The training ratings with their biases and summaries.
  const Profiles& profiles() const { return training().profiles(); }
  /// The training ratings.
  const RatingMatrix& ratings() const { return training().ratings(); }
  /// The attributes of the users or the items; a table without nodes if there are none.
  const AttributeTable& attributes(Side side) const { return training().attributes(side); }
  /// The terms, in the order of the blend.
  const std::vector<WeightedTerm>& terms() const { return data_->terms; }
  /// Each `RatingTerm` whose rating weight is not 0, with that weight.
  std::span<const std::pair<const RatingTerm*, double>> rating_terms() const { return data_->rating_terms; }
  /// The first `GraphTerm` on `side`, which supplies that side's similarities and communities; may be null.
  const GraphTerm* graph_term(Side side) const { return data_->graph_terms[side]; }
  /// The settings of the popularity prior.
  const PopularityPrior& prior() const { return data_->prior; }
  /// Each item's prior score; null if the weights of the prior and its trends are 0.
  const Popularity* prior_scores() const {
    return data_->item_scores.prior.values.empty() ? nullptr : &data_->item_scores.prior;
  }
  /// Each item's factor on the terms' scores; empty if all are 1.
  std::span<const float> score_multipliers() const { return data_->item_scores.multipliers; }
  /// The measure of the queries for similar items.
  ItemSimilarity item_similarity() const { return data_->item_similarity; }
  /// For internal use: each item's norm. The measure must be `ItemSimilarity::cosine`.
  const detail::ItemNorms& item_norms() const { return *data_->item_norms; }
  /// The value of `item` in `Training::popularity`, with the entries that patches have added.
  float compute_popularity(Index item) const;

  /// For each index of `side`, its entry count to the power that `terms()[term]` has for that side, and for
  /// an item times the trends' multiplier. Empty if all are 1; otherwise padded with zeros for SIMD. The
  /// first call for users takes O(users).
  std::span<const float> get_count_factors(std::size_t term, Side side) const {
    return (side == Side::item ? data_->item_scores.count_factors : get_user_factors())[term];
  }

  /// The weights for particular kinds of query; empty for a time-blind model.
  const std::vector<TaskBlend>& tasks() const { return data_->tasks; }

  /// The engine whose terms and prior score the items for `user`: that of the closest task, or this one.
  const Engine& select_task(const Profile& user, bool include_seen) const;

  /// The time from which ages are measured; empty unless a decay or a trend applies to data with times.
  std::optional<double> reference_time() const { return data_->reference_time; }

  /// The decayed gain of each entry of the snapshot's `seen(Side::user)`; empty unless `terms()[term]` is
  /// user-based and has a `Decay::time_half_life`.
  std::span<const float> get_decayed_gains(std::size_t term) const {
    const std::vector<float>* const gains = data_->decayed_gains[term].get();
    return gains != nullptr ? *gains : std::span<const float>();
  }

 private:
  using FactorsByTerm = std::vector<std::vector<float>>;

  struct Data {
    Training training;
    std::vector<WeightedTerm> terms;
    PopularityPrior prior;
    ItemSimilarity item_similarity = ItemSimilarity::graph_term;
    std::vector<TaskBlend> tasks{};
    std::optional<double> reference_time{};
    std::vector<std::shared_ptr<const std::vector<float>>> decayed_gains{};  // by term
    std::shared_ptr<const detail::ItemSums> item_sums{};
    std::shared_ptr<const detail::ItemNorms> item_norms{};
    detail::ItemScores item_scores{};
    std::vector<Engine> task_engines{};
    std::vector<std::pair<const RatingTerm*, double>> rating_terms{};
    BySide<const GraphTerm*> graph_terms{};
    std::unique_ptr<const detail::Lazy<FactorsByTerm>> user_factors{};
  };

  /// Derives the fields that follow `task_engines`.
  explicit Engine(Data data);

  static void check_and_apply_time(Data& data, detail::TimeStatistics& statistics);
  Data patch_data(const Training& training, std::vector<WeightedTerm> terms,
                  std::shared_ptr<const detail::ItemSums> sums, std::span<const Index> items,
                  const detail::ItemInputs& inputs) const;
  const FactorsByTerm& get_user_factors() const;

  std::shared_ptr<const Data> data_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/engine-inl.hpp>
#endif
