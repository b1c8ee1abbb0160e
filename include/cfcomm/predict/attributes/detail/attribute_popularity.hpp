#pragma once

// Predicts an item's popularity from its attributes, by Poisson regression on a few features per kind. The
// features summarise the other items that have the same attributes, so an item never predicts itself.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <cfcomm/core/statistics.hpp>
#include <cfcomm/predict/attributes/options.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm::detail {

class PopularityFeatures {
 public:
  /// @param kinds The kinds that get their own features. All others share one more set.
  PopularityFeatures(const Training& training, std::span<const KindWeight> kinds)
      : table_(training.attributes(Side::item)),
        group_count_(kinds.size() + 1),
        sums_(table_.names().size()) {
    Sums total;
    for (Index item = 0; item < table_.node_count(); ++item) {
      double popularity = 0;
      for (const float gain : training.gains(Side::item, item).values) popularity += gain * gain;
      const Sums& own = own_.emplace_back(training.gains(Side::item, item).empty() ? 0 : 1, popularity,
                                          std::log1p(popularity));
      total.add(own, 1);
      for (const Index attribute : table_.get_attributes(item)) sums_[attribute].add(own, 1);
    }
    mean_ = total.popularity / std::max(total.count, 1.0);
    mean_log_ = total.log_popularity / std::max(total.count, 1.0);
    for (const std::string& name : table_.names().ids()) {
      const auto kind = std::ranges::find(kinds, get_attribute_kind(name), &KindWeight::kind);
      groups_.push_back(static_cast<std::size_t>(kind - kinds.begin()));
    }
  }

  std::size_t size() const { return features_per_group * group_count_; }
  double mean() const { return mean_; }
  bool has_entries(Index item) const { return own_[item].count > 0; }
  double get_popularity(Index item) const { return own_[item].popularity; }

  /// For each kind: the log of the mean popularity, the mean log popularity, the mean log frequency of the
  /// attributes, and their number.
  void compute(Index item, std::span<double> features) const {
    constexpr double pseudo_count = 2;  // shrinks a rare attribute towards the mean of all items
    std::ranges::fill(features, 0);
    for (const Index attribute : table_.get_attributes(item)) {
      Sums others = sums_[attribute];
      others.add(own_[item], -1);
      const std::span<double> group = features.subspan(features_per_group * groups_[attribute]);
      group[0] += (std::max(others.popularity, 0.0) / mean_ + pseudo_count) / (others.count + pseudo_count);
      group[1] += (others.log_popularity - others.count * mean_log_) / (others.count + pseudo_count);
      group[2] += std::log1p(others.count);
      group[3] += 1;
    }
    for (std::size_t i = 0; i < features.size(); i += features_per_group) {
      const double count = features[i + 3];
      if (count == 0) continue;
      std::ranges::copy(std::array{std::log(features[i] / count), features[i + 1] / count,
                                   features[i + 2] / count, std::log1p(count)},
                        &features[i]);
    }
  }

 private:
  static constexpr std::size_t features_per_group = 4;

  /// Over the items that have entries.
  struct Sums {
    double count = 0;
    double popularity = 0;
    double log_popularity = 0;

    void add(const Sums& other, double sign) {
      count += sign * other.count;
      popularity += sign * other.popularity;
      log_popularity += sign * other.log_popularity;
    }
  };

  AttributeTable table_;
  std::size_t group_count_;
  std::vector<Sums> sums_;           // by attribute
  std::vector<Sums> own_;            // by item
  std::vector<std::size_t> groups_;  // by attribute
  double mean_ = 0;
  double mean_log_ = 0;
};

/// The coefficients of a Poisson regression with a ridge penalty, by coordinate descent.
/// @param columns Centred features, each with one value per element of `targets`, whose mean is about 1.
inline std::vector<double> fit_poisson_regression(std::span<const std::vector<double>> columns,
                                                  std::span<const double> targets) {
  constexpr int round_count = 12;
  constexpr double pseudo_count = 10;
  constexpr double max_step = 0.5;  // in standard deviations of the feature; Newton's method can overshoot
  std::vector<double> coefficients(columns.size());
  std::vector<double> predictions(targets.size(), 1);
  const std::vector<double> ones(targets.size(), 1);
  const auto update_coefficient = [&](std::span<const double> column, double& coefficient) {
    const double variance = std::inner_product(column.begin(), column.end(), column.begin(), 0.0) /
                            static_cast<double>(column.size());
    if (variance < 1e-9) return;
    double gradient = -pseudo_count * variance * coefficient;
    double curvature = pseudo_count * variance;
    for (std::size_t i = 0; i < column.size(); ++i) {
      gradient += column[i] * (targets[i] - predictions[i]);
      curvature += column[i] * column[i] * predictions[i];
    }
    const double step =
        std::clamp(gradient / curvature, -max_step / std::sqrt(variance), max_step / std::sqrt(variance));
    coefficient += step;
    for (std::size_t i = 0; i < column.size(); ++i) predictions[i] *= std::exp(step * column[i]);
  };
  double intercept = 0;
  for (int round = 0; round < round_count; ++round) {
    for (std::size_t i = 0; i < columns.size(); ++i) update_coefficient(columns[i], coefficients[i]);
    update_coefficient(ones, intercept);
  }
  return coefficients;
}

/// For each item, its predicted popularity relative to that of an item with mean features, to the power
/// `options.popularity_exponent`.
inline std::vector<float> compute_popularity_factors(const Training& training,
                                                     const AttributeOptions& options) {
  constexpr Index max_sample_size = 20'000;
  constexpr double max_log_popularity = 6;
  std::vector<float> factors(training.ratings().items(), 1);
  const PopularityFeatures features(training, options.kind_weights);
  if (options.popularity_exponent == 0 || features.mean() == 0) return factors;

  std::vector<Index> rated_items;
  for (Index item = 0; item < factors.size(); ++item) {
    if (features.has_entries(item)) rated_items.push_back(item);
  }
  std::vector<std::vector<double>> columns(features.size());
  std::vector<double> targets;
  std::vector<double> row(features.size());
  for (std::size_t i = 0; i < rated_items.size(); i += 1 + rated_items.size() / max_sample_size) {
    features.compute(rated_items[i], row);
    for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
    targets.push_back(features.get_popularity(rated_items[i]) / features.mean());
  }
  std::vector<double> means;
  for (std::vector<double>& column : columns) {
    means.push_back(compute_spread(column).mean);
    for (double& value : column) value -= means.back();
  }

  const std::vector<double> coefficients = fit_poisson_regression(columns, targets);
  const double offset = -std::inner_product(means.begin(), means.end(), coefficients.begin(), 0.0);
  for (Index item = 0; item < factors.size(); ++item) {
    features.compute(item, row);
    const double log_popularity = std::inner_product(row.begin(), row.end(), coefficients.begin(), offset);
    factors[item] = static_cast<float>(std::exp(
        options.popularity_exponent * std::clamp(log_popularity, -max_log_popularity, max_log_popularity)));
  }
  return factors;
}

}  // namespace cfcomm::detail
