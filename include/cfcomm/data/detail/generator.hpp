#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/detail/duplicate_merger.hpp>
#include <cfcomm/data/generate_options.hpp>

namespace cfcomm::detail {

/// Draws each user's row from a random stream of its own, so the result is independent of the thread count.
class Generator {
 public:
  explicit Generator(const GeneratorOptions& options)
      : options_(options), by_group_(std::min(options.groups, options.items)) {
    Random random(options.seed, 0);
    for (const Index rank : random.draw_permutation(options.items)) {
      const double popularity = std::pow(rank + 10.0, -options.item_skew);  // the offset flattens the head
      const double popularity_bias = 0.15 * (std::log(options.items / (rank + 1.0)) - 1);
      by_group_[items_.size() % options.groups].add(popularity);
      all_items_.add(popularity);
      items_.push_back(
          {popularity, std::min(popularity_bias, 0.4) + 0.35 * random.draw_normal(), draw_factors(random)});
    }
    allocate_rating_counts(random);
  }

  const std::vector<Offset>& rating_counts() const { return rating_counts_; }

  void fill_row(Index user, SparseAccumulator<char>& sampled, CsrWithDuplicates& rows,
                Offset position) const {
    constexpr std::int64_t year_2020 = 1'577'836'800;
    constexpr std::int64_t five_years = 157'766'400;
    Random random(options_.seed, std::uint64_t{user} + 1);
    const Index group = user % options_.groups;
    const double bias = 0.35 * random.draw_normal();
    const Factors factors = draw_factors(random);
    const std::int64_t start_offset = random.draw_below(five_years);
    for (const Index item : sample_items(group, rating_counts_[user], random, sampled)) {
      const double group_effect = Random(~options_.seed, std::uint64_t{group} << 32U | item).draw_normal();
      const double personal_effect =
          std::inner_product(factors.begin(), factors.end(), items_[item].factors.begin(), 0.0);
      const double affinity_bonus = item % options_.groups == group ? 0.3 : 0;
      rows.indices[position] = item;
      rows.values[position] =
          convert_preference(3.2 + bias + items_[item].bias + affinity_bonus + 0.5 * group_effect +
                             0.2 * personal_effect + options_.noise * random.draw_normal());
      const std::int64_t time = year_2020 + start_offset + random.draw_below(five_years - start_offset);
      if (options_.times) rows.times[position] = static_cast<double>(time);
      ++position;
    }
  }

 private:
  using Factors = std::array<double, 3>;
  struct Item {
    double popularity;
    double bias;
    Factors factors;
  };
  struct DiscreteDistribution {
    std::vector<double> cumulative_weights;
    void add(double weight) {
      cumulative_weights.push_back(weight + (cumulative_weights.empty() ? 0 : cumulative_weights.back()));
    }
    Index draw(Random& random) const {
      return static_cast<Index>(std::upper_bound(cumulative_weights.begin(), cumulative_weights.end() - 1,
                                                 random.draw_uniform() * cumulative_weights.back()) -
                                cumulative_weights.begin());
    }
  };

  static Factors draw_factors(Random& random) {
    return {random.draw_normal(), random.draw_normal(), random.draw_normal()};
  }

  float convert_preference(double preference) const {
    if (options_.values == Values::clicks)
      return static_cast<float>(std::ceil(std::exp(std::clamp(preference - 3, 0.0, 12.0))));
    return static_cast<float>(
        std::clamp(options_.values == Values::stars ? std::round(preference) : preference, 1.0, 5.0));
  }

  /// Allocates ratings by log-normal activity, in descending order, so that later users absorb any excess.
  void allocate_rating_counts(Random& random) {
    std::vector<Entry> activity;
    activity.reserve(options_.users);
    for (Index user = 0; user < options_.users; ++user) {
      activity.push_back({user, static_cast<float>(std::exp(options_.user_skew * random.draw_normal()))});
    }
    sort_by_value(activity);
    DiscreteDistribution remaining_activity;
    std::for_each(activity.rbegin(), activity.rend(),
                  [&](Entry entry) { remaining_activity.add(entry.value); });
    const Offset min_count = options_.ratings >= options_.users ? 1 : 0;
    Offset remaining_count = options_.ratings - min_count * options_.users;
    rating_counts_.resize(options_.users);
    for (const auto [user, weight] : activity) {
      const auto share = static_cast<Offset>(std::ceil(
          static_cast<double>(remaining_count) * (weight / remaining_activity.cumulative_weights.back())));
      const Offset extra = std::min({share, remaining_count, options_.items - min_count});
      rating_counts_[user] = min_count + extra;
      remaining_count -= extra;
      remaining_activity.cumulative_weights.pop_back();
    }
  }

  /// `count` distinct items in ascending order, by rejection sampling with a bounded number of draws.
  std::vector<Index> sample_items(Index group, Offset count, Random& random,
                                  SparseAccumulator<char>& sampled) const {
    const double affinity = group < by_group_.size() ? options_.affinity : 0;
    sampled.reset(options_.items);
    for (Offset draws = 0; sampled.get_indices().size() < count && draws < 2 * count + options_.items / 2;
         ++draws) {
      sampled.get_or_insert(random.draw_uniform() < affinity
                                ? by_group_[group].draw(random) * options_.groups + group
                                : all_items_.draw(random));
    }
    std::vector<Index> items(sampled.get_indices().begin(), sampled.get_indices().end());
    if (items.size() < count) {  // the remainder by the weighted keys of Efraimidis and Spirakis (2006)
      std::vector<Entry> keys;
      for (Index item = 0; item < options_.items; ++item) {
        if (sampled.contains(item)) continue;
        keys.push_back(
            {item, static_cast<float>(std::log(1 - random.draw_uniform()) / items_[item].popularity)});
      }
      keep_top_k(keys, count - items.size());
      for (const Entry key : keys) items.push_back(key.index);
    }
    std::sort(items.begin(), items.end());
    return items;
  }

  GeneratorOptions options_;
  std::vector<Item> items_;
  std::vector<DiscreteDistribution> by_group_;
  DiscreteDistribution all_items_;
  std::vector<Offset> rating_counts_;
};

}  // namespace cfcomm::detail
