#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/estimate/detail/smoothed_ndcg.hpp>

namespace cfcomm::detail {

/// Maximises the summed smoothed nDCG of candidate sets plus a Gaussian log prior. The optimiser is Adam
/// (Kingma and Ba, 2015).
///
/// It works in standardised coordinates: the covariates are centred on the relevant candidates, and each
/// feature is divided by its mean maximum. The same steps and priors therefore suit any data.
class BlendOptimiser {
 public:
  /// A point in standardised coordinates.
  struct Solution {
    /// The popularity prior, the active terms, then each trend and its momentum. Terms and trends share one
    /// appeal; the prior has no appeal and no history exponent, since a factor per user does not change a
    /// ranking.
    std::vector<ScoreAddend> addends{};
    double ndcg_sum = 0;  ///< Without the log prior.
  };

  BlendOptimiser(std::span<const CandidateSet> sets, std::size_t term_count, const Execution& execution,
                 std::size_t trend_count = 0)
      : sets_(sets),
        execution_(execution),
        first_trend_column_(CandidateSet::get_trend_column(term_count, 0)),
        means_(CandidateSet::get_trend_column(term_count, trend_count)),
        workers_(execution) {
    compute_means();
  }

  /// Equal weights for all terms, and a small one for popularity.
  Solution make_initial_solution() const {
    Solution solution{{{CandidateSet::popularity,
                        CandidateSet::log_popularity,
                        {.offset = initial_prior_offset},
                        AddendKind::prior}}};
    for (std::size_t column = CandidateSet::first_score; column < first_trend_column_; ++column) {
      solution.addends.push_back({column, CandidateSet::log_count, {.appeal = expected_appeal}});
    }
    for (std::size_t column = first_trend_column_; column < means_.size();
         column += CandidateSet::trend_column_count) {
      solution.addends.push_back({column + CandidateSet::recent_popularity,
                                  column + CandidateSet::log_recent_popularity,
                                  {.offset = initial_trend_offset, .appeal = expected_appeal},
                                  AddendKind::trend});
      const std::size_t growth = column + CandidateSet::log_growth;
      solution.addends.push_back(
          {growth, growth, {}, AddendKind::momentum, static_cast<float>(means_[growth])});
    }
    return solution;
  }

  /// `solution` with the best of a few weights for the prior. Gradient steps alone would stop at a local
  /// maximum on data so sparse that popularity should dominate.
  Solution search_prior_weight(Solution solution) {
    evaluate(solution);
    for (Solution candidate = solution; candidate.addends[0].weight.offset < max_searched_prior_offset;) {
      candidate.addends[0].weight.offset += prior_offset_step;
      evaluate(candidate);
      if (candidate.ndcg_sum <= solution.ndcg_sum && candidate.addends[0].weight.offset > 0) break;
      if (candidate.ndcg_sum > solution.ndcg_sum) solution = candidate;
    }
    return solution;
  }

  /// Takes `step_count` steps from `solution`. Their size falls linearly from `step_scale` times the default.
  Solution optimise(Solution solution, int step_count, double step_scale = 1) {
    std::vector<LogLinearWeight> means(solution.addends.size());
    std::vector<LogLinearWeight> squares(solution.addends.size());
    for (int step = 1; step <= step_count; ++step) {
      const std::vector<LogLinearWeight> gradient = evaluate(solution);
      const double rate = step_scale * (1 - (step - 1.0) / step_count);
      for (std::size_t i = 0; i < gradient.size(); ++i) {
        for (const Coordinate& coordinate : get_coordinates(solution.addends[i].kind)) {
          const auto field = coordinate.field;
          double& value = solution.addends[i].weight.*field;
          const double slope = gradient[i].*field - coordinate.precision * (value - coordinate.prior_mean);
          means[i].*field = std::lerp(slope, means[i].*field, mean_decay);
          squares[i].*field = std::lerp(slope * slope, squares[i].*field, square_decay);
          const double deviation = std::sqrt(squares[i].*field / (1 - std::pow(square_decay, step)));
          const double direction =
              means[i].*field / (1 - std::pow(mean_decay, step)) / (deviation + min_deviation);
          value = std::clamp(value + rate * coordinate.step_size * direction, coordinate.min, coordinate.max);
        }
      }
    }
    evaluate(solution);
    return solution;
  }

  /// The coefficients of `addend` for the features as they are stored.
  LogLinearWeight unstandardise(const ScoreAddend& addend) const {
    LogLinearWeight weight = addend.weight;
    if (addend.kind == AddendKind::momentum) return weight;
    weight.offset -=
        std::log(means_[addend.feature_column]) + weight.popularity * means_[addend.popularity_column] +
        weight.history * mean_log_history_length_ + weight.appeal * means_[CandidateSet::log_appeal];
    return weight;
  }

  /// Whether the appeal differs among candidates; otherwise its exponent has no effect.
  bool has_varying_appeal() const { return means_[CandidateSet::log_appeal] < -1e-6; }

 private:
  struct Coordinate {
    double LogLinearWeight::* field;
    double step_size;
    double prior_mean;
    double precision;  // in units of one user's nDCG
    double min;
    double max;
  };

  static constexpr double initial_prior_offset = -2;
  static constexpr double initial_trend_offset = -1;
  static constexpr double prior_offset_step = 2;
  static constexpr double max_searched_prior_offset = 6;
  static constexpr double expected_appeal = 0.5;
  static constexpr double mean_decay = 0.7;
  static constexpr double square_decay = 0.9;
  static constexpr double min_deviation = 0.05;  // a slope far below this takes a proportionally smaller step
  static constexpr std::size_t sets_per_chunk = 128;

  static std::span<const Coordinate> get_coordinates(AddendKind kind) {
    static constexpr std::array prior{
        Coordinate{&LogLinearWeight::offset, 0.5, initial_prior_offset, 0.02, -12, 12},
        Coordinate{&LogLinearWeight::popularity, 0.12, 0, 3, -0.9, 1}};
    static constexpr std::array term{Coordinate{&LogLinearWeight::offset, 0.35, 0, 0.1, -12, 12},
                                     Coordinate{&LogLinearWeight::popularity, 0.12, 0, 3, -2, 2},
                                     Coordinate{&LogLinearWeight::history, 0.12, 0, 3, -2, 2},
                                     Coordinate{&LogLinearWeight::appeal, 0.25, expected_appeal, 0.5, 0, 8}};
    static constexpr std::array trend{
        Coordinate{&LogLinearWeight::offset, 0.5, initial_trend_offset, 0.1, -12, 12},
        Coordinate{&LogLinearWeight::popularity, 0.12, 0, 3, -0.9, 2}, term.back()};
    static constexpr std::array momentum{Coordinate{&LogLinearWeight::offset, 0.1, 0, 3, 0, 2}};
    if (kind == AddendKind::trend) return trend;
    if (kind == AddendKind::momentum) return momentum;
    return kind == AddendKind::prior ? std::span<const Coordinate>(prior) : term;
  }

  bool is_covariate(std::size_t column) const {
    if (column < first_trend_column_) return column < CandidateSet::popularity;
    return (column - first_trend_column_) % CandidateSet::trend_column_count !=
           CandidateSet::recent_popularity;
  }

  void compute_means() {
    std::vector<double> counts(means_.size());
    for (const CandidateSet& set : sets_) {
      mean_log_history_length_ += set.log_history_length / static_cast<double>(sets_.size());
      for (std::size_t column = 0; column < means_.size(); ++column) {
        const std::span<const float> values = set.get_column(column);
        if (is_covariate(column)) {
          for (const Index position : set.relevant) means_[column] += values[position];
          counts[column] += static_cast<double>(set.relevant.size());
        } else if (const float max = *std::max_element(values.begin(), values.end()); max > 0) {
          means_[column] += max;
          ++counts[column];
        }
      }
    }
    for (std::size_t column = 0; column < means_.size(); ++column) {
      means_[column] = counts[column] > 0 ? means_[column] / counts[column] : is_covariate(column) ? 0 : 1;
    }
  }

  /// Sets `solution.ndcg_sum`, and returns its gradient in standardised coordinates.
  std::vector<LogLinearWeight> evaluate(Solution& solution) {
    std::vector<ScoreAddend> addends = solution.addends;
    for (ScoreAddend& addend : addends) addend.weight = unstandardise(addend);
    const std::size_t size = addends.size();

    // One partial sum per chunk, so that the result does not depend on the thread count.
    std::vector<double> sums((sets_.size() + sets_per_chunk - 1) / sets_per_chunk);
    std::vector<LogLinearWeight> partial_gradients(sums.size() * size);
    const auto evaluate_chunk = [&](Chunk chunk) {
      std::vector<LogLinearWeight> gradient(size);
      double sum = 0;
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
        sum += workers_.get(chunk.worker).evaluate(sets_[i], addends, gradient);
      }
      sums[chunk.begin / sets_per_chunk] = sum;
      std::copy(gradient.begin(), gradient.end(), &partial_gradients[chunk.begin / sets_per_chunk * size]);
    };
    const auto transfer_sums = [&](Chunk chunk, Archive& archive) {
      const std::size_t index = chunk.begin / sets_per_chunk;
      archive.transfer(sums[index]);
      for (std::size_t i = 0; i < size; ++i) archive.transfer(partial_gradients[index * size + i]);
    };
    distributed_for(execution_, {.count = sets_.size(), .grain = sets_per_chunk}, evaluate_chunk,
                    transfer_sums);

    solution.ndcg_sum = 0;
    for (const double sum : sums) solution.ndcg_sum += sum;
    std::vector<LogLinearWeight> gradient(size);
    for (std::size_t i = 0; i < partial_gradients.size(); ++i) gradient[i % size] += partial_gradients[i];
    double shared_appeal = 0;
    for (std::size_t i = 0; i < size; ++i) {
      gradient[i].popularity -= gradient[i].offset * means_[addends[i].popularity_column];
      gradient[i].history -= gradient[i].offset * mean_log_history_length_;
      if (addends[i].kind == AddendKind::term || addends[i].kind == AddendKind::trend)
        shared_appeal += gradient[i].appeal - gradient[i].offset * means_[CandidateSet::log_appeal];
    }
    for (LogLinearWeight& derivatives : gradient) derivatives.appeal = shared_appeal;
    return gradient;
  }

  std::span<const CandidateSet> sets_;
  const Execution& execution_;
  std::size_t first_trend_column_;
  std::vector<double> means_;  // by column: of a covariate over relevant candidates; of a feature's maximum
  double mean_log_history_length_ = 0;
  PerWorker<SmoothedNdcg> workers_;
};

}  // namespace cfcomm::detail
