#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/estimate/detail/candidate_set.hpp>

// A differentiable approximation of nDCG for a blend of terms.
//
// A candidate's score is s = Σ_t feature_t × exp(offset_t + popularity_t x + history_t y + appeal_t z), where
// x and z are logarithms of the item's statistics and y is that of the user's history length. The rank of a
// relevant candidate i is relaxed to 1/2 + Σ_j σ_ij, with σ_ij = ρ^32 / (1 + ρ^32) and ρ = s_j / s_i. A ratio
// makes the objective invariant to the scale of the scores. The power must be high: with a low one, a blend
// gains more from spreading its scores than from ordering them.
namespace cfcomm::detail {

/// The coefficients of one addend of the score, or the derivatives with respect to them.
struct LogLinearWeight {
  double offset = 0;
  double popularity = 0;
  double history = 0;
  double appeal = 0;

  void operator+=(const LogLinearWeight& addend) {
    offset += addend.offset;
    popularity += addend.popularity;
    history += addend.history;
    appeal += addend.appeal;
  }
};

enum class AddendKind : std::uint8_t {
  term,
  prior,
  trend,     ///< A prior of recent popularity.
  momentum,  ///< Adds `offset` × (feature − `centre`) to the exponent of every term and trend.
};

/// One addend of the score.
struct ScoreAddend {
  std::size_t feature_column = 0;
  std::size_t popularity_column = 0;  ///< The column of x.
  LogLinearWeight weight{};
  AddendKind kind = AddendKind::term;
  float centre = 0;
};

/// Evaluates candidate sets one at a time. It holds only scratch memory.
class SmoothedNdcg {
 public:
  /// Returns the smoothed nDCG of `set`, and adds its derivatives to `gradient`, which has one element per
  /// addend. O(candidates × (addends + relevant candidates)).
  double evaluate(const CandidateSet& set, std::span<const ScoreAddend> addends,
                  std::span<LogLinearWeight> gradient) {
    width_ = set.size / CandidateSet::lane_count;
    const float min_score = compute_scores(set, addends);
    derivatives_.assign(width_, Floats{});
    double dcg = 0;
    for (const Index position : set.relevant) {
      if (get_lane(scores_, position) > 2 * min_score) dcg += add_relevant_candidate(position);
    }
    double ideal_dcg = 0;
    for (Index rank = 1; rank <= std::min(set.relevant_count, max_rank); ++rank)
      ideal_dcg += get_discount(rank);
    add_gradient(set, addends, 1 / ideal_dcg, gradient);
    return dcg / ideal_dcg;
  }

 private:
  // A fixed width, so that sums are rounded alike on every processor.
  using Floats = Vector<float, CandidateSet::lane_count * sizeof(float)>;
  using Integers = Vector<std::int32_t, sizeof(Floats)>;

  static constexpr int squaring_count = 5;
  static constexpr float power = 1 << squaring_count;
  static constexpr double half_weight_rank = 20;  // the soft cutoff halves the discount at this rank
  static constexpr Index max_rank = 100;          // the discount is negligible beyond it
  static constexpr float min_score_ratio = 1e-4F;

  static double compute_discount(double rank) {
    return 1 / (std::log2(1 + rank) * (1 + rank * rank / (half_weight_rank * half_weight_rank)));
  }

  static double get_discount(Index rank) {
    static const auto discounts = [] {
      std::array<double, max_rank + 1> table{};
      for (Index i = 1; i <= max_rank; ++i) table[i] = compute_discount(i);
      return table;
    }();
    return discounts[rank];
  }

  static float get_lane(const std::vector<Floats>& values, Index position) {
    return values[position / CandidateSet::lane_count][position % CandidateSet::lane_count];
  }

  static Floats load_column(const CandidateSet& set, std::size_t column, std::size_t i) {
    Floats values;
    load(values, &set.features[column * set.size + i * CandidateSet::lane_count]);
    return values;
  }

  static Floats clamp_lanes(Floats values, float low, float high) {
    values = values < low ? low : values;
    return values > high ? high : values;
  }

  /// exp, with a relative error below 1e-4: 2^n times a Taylor polynomial of the remainder.
  static Floats approximate_exp(Floats x) {
    constexpr float exponent_bias = 127;
    constexpr float max_exponent = 100;
    const Floats exponent =
        clamp_lanes(x * std::numbers::log2e_v<float>, -max_exponent, max_exponent) + exponent_bias;
    const Integers rounded = __builtin_convertvector(exponent + 0.5F, Integers);
    const Floats r = (exponent - __builtin_convertvector(rounded, Floats)) * std::numbers::ln2_v<float>;
    return std::bit_cast<Floats>(rounded << 23) *
           (1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24)))));
  }

  /// Sets `addend_scores_` and `scores_`, and returns the positive value to which lower scores are raised.
  float compute_scores(const CandidateSet& set, std::span<const ScoreAddend> addends) {
    scores_.assign(width_, Floats{});
    log_multipliers_.assign(width_, Floats{});
    for (const auto& [column, unused, weight, kind, centre] : addends) {
      for (std::size_t i = 0; kind == AddendKind::momentum && i < width_; ++i) {
        log_multipliers_[i] += static_cast<float>(weight.offset) * (load_column(set, column, i) - centre);
      }
    }
    ensure_size(addend_scores_, addends.size() * width_);
    for (std::size_t addend = 0; addend < addends.size(); ++addend) {
      const auto& [feature_column, popularity_column, weight, kind, centre] = addends[addend];
      if (kind == AddendKind::momentum) continue;
      Floats* values = addend_scores_.data() + addend * width_;
      const auto is_multiplied = static_cast<float>(kind != AddendKind::prior);
      const auto offset = static_cast<float>(weight.offset + weight.history * set.log_history_length);
      const auto popularity = static_cast<float>(weight.popularity);
      const auto appeal = static_cast<float>(weight.appeal);
      for (std::size_t i = 0; i < width_; ++i, ++values) {
        *values = load_column(set, feature_column, i) *
                  approximate_exp(offset + popularity * load_column(set, popularity_column, i) +
                                  appeal * load_column(set, CandidateSet::log_appeal, i) +
                                  is_multiplied * log_multipliers_[i]);
        scores_[i] += *values;
      }
    }
    Floats max{};
    for (const Floats score : scores_) max = score > max ? score : max;
    const float min_score =
        std::max(fold<Fold::max>(max) * min_score_ratio, std::numeric_limits<float>::min());
    for (Floats& score : scores_) score = score > min_score ? score : min_score;
    return min_score;
  }

  /// Returns the candidate's discount, and adds its derivatives with respect to each ln s to `derivatives_`.
  double add_relevant_candidate(Index position) {
    const float inverse_score = 1 / get_lane(scores_, position);
    Floats* const slopes = ensure_size(slopes_, width_);
    Floats outranking{};
    for (std::size_t i = 0; i < width_; ++i) {
      Floats odds = clamp_lanes(scores_[i] * inverse_score, 0.5F, 2);  // σ is within 2^-32 of 0 or 1 beyond
      for (int step = 0; step < squaring_count; ++step) odds *= odds;
      const Floats complement = 1 / (1 + odds);
      outranking += odds * complement;
      slopes[i] = odds * complement * complement;
    }
    const double rank = 0.5 + fold<Fold::sum>(outranking);
    if (rank > max_rank) return 0;

    const double discount = compute_discount(rank);
    const double log_derivative = -1 / ((1 + rank) * std::log(1 + rank)) -
                                  2 * rank / (half_weight_rank * half_weight_rank + rank * rank);
    const auto factor = static_cast<float>(power * discount * log_derivative);
    Floats total{};
    for (std::size_t i = 0; i < width_; ++i) {
      derivatives_[i] += factor * slopes[i];
      total += slopes[i];
    }
    derivatives_[position / CandidateSet::lane_count][position % CandidateSet::lane_count] -=
        factor * fold<Fold::sum>(total);
    return discount;
  }

  void add_gradient(const CandidateSet& set, std::span<const ScoreAddend> addends, double scale,
                    std::span<LogLinearWeight> gradient) {
    for (std::size_t i = 0; i < width_; ++i) derivatives_[i] /= scores_[i];
    multiplier_derivatives_.assign(width_, Floats{});
    for (std::size_t addend = 0; addend < addends.size(); ++addend) {
      if (addends[addend].kind == AddendKind::momentum) continue;
      const bool is_multiplied = addends[addend].kind != AddendKind::prior;
      Floats offset{};
      Floats popularity{};
      Floats appeal{};
      for (std::size_t i = 0; i < width_; ++i) {
        const Floats derivative = derivatives_[i] * addend_scores_[addend * width_ + i];
        if (is_multiplied) multiplier_derivatives_[i] += derivative;
        offset += derivative;
        popularity += derivative * load_column(set, addends[addend].popularity_column, i);
        appeal += derivative * load_column(set, CandidateSet::log_appeal, i);
      }
      const double sum = scale * fold<Fold::sum>(offset);
      gradient[addend] += {sum, scale * fold<Fold::sum>(popularity), sum * set.log_history_length,
                           scale * fold<Fold::sum>(appeal)};
    }
    for (std::size_t addend = 0; addend < addends.size(); ++addend) {
      if (addends[addend].kind != AddendKind::momentum) continue;
      Floats offset{};
      for (std::size_t i = 0; i < width_; ++i) {
        offset += multiplier_derivatives_[i] *
                  (load_column(set, addends[addend].feature_column, i) - addends[addend].centre);
      }
      gradient[addend].offset += scale * fold<Fold::sum>(offset);
    }
  }

  std::size_t width_ = 0;  // of the current set, in vectors
  std::vector<Floats> addend_scores_;
  std::vector<Floats> scores_;
  std::vector<Floats> slopes_;
  std::vector<Floats> derivatives_;
  std::vector<Floats> log_multipliers_;         // from the momenta
  std::vector<Floats> multiplier_derivatives_;  // with respect to those
};

}  // namespace cfcomm::detail
