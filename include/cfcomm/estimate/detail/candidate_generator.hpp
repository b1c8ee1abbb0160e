#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/estimate/detail/candidate_set.hpp>
#include <cfcomm/model/detail/item_statistics.hpp>
#include <cfcomm/model/detail/row_decay.hpp>
#include <cfcomm/model/detail/time_statistics.hpp>

namespace cfcomm::detail {

/// One score column of a candidate set: a component with a decay.
struct DecayedComponent {
  std::size_t component_index;
  Decay decay;
};

/// What the queries of one validation fold or window share.
struct CandidateFeatures {
  CandidateFeatures(Training training_part, std::span<const std::shared_ptr<const Term>> fitted_terms,
                    std::span<const DecayedComponent> score_columns, std::size_t candidate_count)
      : training(std::move(training_part)),
        terms(fitted_terms),
        columns(score_columns),
        candidates_per_column(candidate_count),
        statistics(compute_item_log_statistics(training)),
        popularity_orders{training.popularity().order},
        decayed_gains(columns.size()),
        typical_multipliers(training.ratings().items(), 1) {}

  Training training;
  std::span<const std::shared_ptr<const Term>> terms;  ///< By component.
  std::span<const DecayedComponent> columns;           ///< Those of one component are adjacent.
  std::size_t candidates_per_column;
  double reference_time = 0;
  std::vector<ItemLogStatistics> statistics;
  std::vector<TrendStatistics> trends;
  std::vector<std::vector<Index>> popularity_orders;                     ///< All-time, then by trend.
  std::vector<std::shared_ptr<const std::vector<float>>> decayed_gains;  ///< By column; may be null.
  std::vector<float> typical_multipliers;  ///< Favours growing items as candidates, as a fitted blend will.

  /// Adds a trend per half-life, and what the columns' decays need. The ratings must have times.
  void add_time_statistics(std::span<const double> half_lives, const Execution& execution) {
    constexpr float typical_momentum_sum = 1;
    TimeStatistics time_statistics(training, execution);
    reference_time = time_statistics.get_reference_time();
    trends = time_statistics.compute_trends(half_lives);
    std::ranges::fill(typical_multipliers, 0.0F);
    for (const TrendStatistics& trend : trends) {
      popularity_orders.push_back(sort_positive_items(trend.popularity));
      for (std::size_t item = 0; item < typical_multipliers.size(); ++item) {
        typical_multipliers[item] +=
            typical_momentum_sum / static_cast<float>(half_lives.size()) * trend.log_growth[item];
      }
    }
    for (float& multiplier : typical_multipliers) multiplier = std::exp(multiplier);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const double half_life = columns[column].decay.time_half_life;
      if (half_life > 0) decayed_gains[column] = time_statistics.get_decayed_gains(half_life);
    }
  }
};

/// Builds candidate sets from the union of each column's top items and the most popular items. One scoring
/// serves the tasks with and without the user's own items.
class CandidateGenerator {
 public:
  explicit CandidateGenerator(const CandidateFeatures& features)
      : features_(&features), scores_(features.columns.size()) {}

  /// Scores the items for `user`, which must outlive the calls to `generate`.
  void compute_scores(const Profile& user) {
    user_ = &user;
    const RatingMatrix& ratings = features_->training.ratings();
    decay_.reset(features_->training, user, features_->reference_time);
    entry_counts_.assign(scores_.size(), 0);
    for (std::size_t column = 0; column < scores_.size(); ++column) {
      const auto& [component, decay] = features_->columns[column];
      if (column == 0 || features_->columns[column - 1].component_index != component) {
        rows_.clear();
        features_->terms[component]->score_items(user, workspace_, rows_);
      }
      decayed_rows_ = rows_;
      const auto& gains = features_->decayed_gains[column];
      decay_.apply(decay, gains != nullptr ? *gains : std::span<const float>(), decayed_rows_, 0);
      scores_[column].reset(ratings.items());
      for (const WeightedRow& weighted : decayed_rows_) {
        entry_counts_[column] += weighted.row.size();
        for (const auto [item, value] : weighted.row)
          scores_[column].get_or_insert(item) += weighted.weight * value;
      }
    }
  }

  /// By column, the number of row entries that the last `compute_scores` read.
  const std::vector<Offset>& entry_counts() const { return entry_counts_; }

  /// Empty if no candidate is among the ascending items `relevant`.
  std::optional<CandidateSet> generate(std::span<const Index> relevant, bool include_seen) {
    CandidateSet set;
    for (const Index item : relevant) set.relevant_count += Index{include_seen || !user_->seen.find(item)};
    if (set.relevant_count == 0) return std::nullopt;
    const std::span<const Index> items =
        select_candidates(include_seen ? std::span<const Index>() : user_->seen.indices);
    for (Index i = 0; i < items.size(); ++i) {
      if (std::binary_search(relevant.begin(), relevant.end(), items[i])) set.relevant.push_back(i);
    }
    if (set.relevant.empty()) return std::nullopt;

    set.log_history_length = std::log(static_cast<float>(user_->seen.size()));
    set.size = round_up(items.size(), CandidateSet::lane_count);
    set.features.reserve(CandidateSet::get_trend_column(scores_.size(), features_->trends.size()) * set.size);
    const auto append_column = [&](auto get_feature) {
      for (const Index item : items) set.features.push_back(get_feature(item));
      set.features.resize(round_up(set.features.size(), CandidateSet::lane_count));
    };
    const auto append_popularity = [&](std::span<const float> values) {
      append_column([&](Index item) { return values[item] > 0 ? std::log(values[item]) : 0; });
      append_column([&](Index item) { return values[item]; });
    };
    append_column([&](Index item) { return features_->statistics[item].log_count; });
    append_column([&](Index item) { return features_->statistics[item].log_mean_gain; });
    append_popularity(features_->training.popularity().values);
    for (const SparseAccumulator<float>& scores : scores_)
      append_column([&](Index item) { return scores[item]; });
    for (const TrendStatistics& trend : features_->trends) {
      append_column([&](Index item) { return trend.log_growth[item]; });
      append_popularity(trend.popularity);
    }
    return set;
  }

 private:
  std::span<const Index> select_candidates(std::span<const Index> excluded) {
    is_excluded_.reset(features_->training.ratings().items());
    for (const Index item : excluded) is_excluded_.get_or_insert(item) = 1;
    for (const std::vector<Index>& order : features_->popularity_orders) {
      std::size_t count = 0;
      for (std::size_t i = 0; i < order.size() && count < features_->candidates_per_column; ++i) {
        count += std::size_t{is_excluded_.get_or_insert(order[i]) == 0};
      }
    }
    for (const SparseAccumulator<float>& scores : scores_) {
      top_k_.reset(features_->candidates_per_column, std::numeric_limits<float>::min());
      for (const Index item : scores.get_indices()) {
        const float score = scores[item] * features_->typical_multipliers[item];
        if (score >= top_k_.threshold() && is_excluded_[item] == 0) top_k_.push({item, score});
      }
      for (const Entry entry : top_k_.sorted()) is_excluded_.get_or_insert(entry.index);
    }
    return is_excluded_.get_indices().subspan(excluded.size());
  }

  const CandidateFeatures* features_;
  const Profile* user_ = nullptr;
  std::vector<SparseAccumulator<float>> scores_;  // by column
  SparseAccumulator<char> is_excluded_;           // holds the excluded items, followed by the candidates
  std::vector<Offset> entry_counts_;
  std::vector<WeightedRow> rows_;
  std::vector<WeightedRow> decayed_rows_;
  RowDecay decay_;
  TopK top_k_;
  Workspace workspace_;
};

}  // namespace cfcomm::detail
