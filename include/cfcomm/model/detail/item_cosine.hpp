#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/link/links.hpp>
#include <cfcomm/model/detail/item_norms.hpp>
#include <cfcomm/model/engine.hpp>

// The scores of `ItemSimilarity::cosine`, which docs/queries.md defines.
namespace cfcomm::detail {

/// Scores the items by their similarity to a basket: call `measure`, then optionally `predict`.
class ItemCosineScorer {
 public:
  /// The mean over `basket` of the shrunk cosines of the pairs that at least `min_shared` users support. It
  /// has an entry for every item that shares a user with the basket, even if the mean is 0.
  const SparseAccumulator<float>& measure(const Engine& engine, std::span<const Index> basket,
                                          Index min_shared) {
    const ItemNorms& norms = engine.item_norms();
    measured_.reset(engine.ratings().items());
    for (const Index query : basket) {
      sum_products(engine.training(), query);
      for (const Index item : products_.get_indices()) {
        const auto [product, user_count] = products_[item];
        float& score = measured_.get_or_insert(item);
        if (user_count < std::max<Index>(min_shared, 1)) continue;
        const double cosine = product / (norms[query] * norms[item]);
        score += static_cast<float>(cosine * user_count / (user_count + shrinkage) /
                                    static_cast<double>(basket.size()));
      }
    }
    return measured_;
  }

  /// The mean, over `basket` and the partitions of the engine's item links, of the cosine that a pair would
  /// have if users chose independently within its community. Only items that share no user with the basket
  /// are candidates, so no part of a single user's history is ever listed.
  const SparseAccumulator<float>& predict(const Engine& engine, std::span<const Index> basket,
                                          Index min_shared) {
    partitions_.clear();
    for (const WeightedTerm& weighted : engine.terms()) {
      const auto* const term = dynamic_cast<const GraphTerm*>(weighted.term.get());
      if (term == nullptr || term->side() != Side::item) continue;
      for (const Partition& partition : term->links().partitions) partitions_.push_back(&partition);
    }
    predicted_.reset(engine.ratings().items());
    for (const Index query : basket) {
      for (const Partition* const partition : partitions_) {
        const std::span<const Index> members = partition->members((*partition)[query]);
        if (!has_support(engine.training(), members, min_shared)) continue;
        add_community(engine, members, min_shared,
                      engine.item_norms()[query] / static_cast<double>(basket.size() * partitions_.size()));
      }
    }
    return predicted_;
  }

 private:
  static constexpr double shrinkage = 2;  // halves the score of a pair with two common users

  struct Product {
    double sum;
    Index user_count;  // with a positive gain for both items
  };

  void sum_products(const Training& training, Index query) {
    products_.reset(training.ratings().items());
    for (const auto [user, query_gain] : training.gains(Side::item, query)) {
      const double weight = get_user_weight(training, user) * query_gain;
      for (const auto [item, gain] : training.gains(Side::user, user)) {
        Product& product = products_.get_or_insert(item);
        product.sum += weight * gain;
        product.user_count += Index{weight * gain > 0};
      }
    }
  }

  /// Whether at least `min_shared` users have two or more of `members`.
  bool has_support(const Training& training, std::span<const Index> members, Index min_shared) {
    member_counts_.reset(training.ratings().users());
    Index user_count = 0;
    for (const Index member : members) {
      for (const auto [user, gain] : training.gains(Side::item, member)) {
        if (gain > 0 && ++member_counts_.get_or_insert(user) == 2 && ++user_count >= min_shared) return true;
      }
    }
    return false;
  }

  void add_community(const Engine& engine, std::span<const Index> members, Index min_shared, double factor) {
    const ItemNorms& norms = engine.item_norms();
    double volume = 0;
    for (const Index member : members) volume += norms[member] * norms[member];
    for (const Index member : members) {
      if (measured_.contains(member) || engine.ratings().seen(Side::item)[member].size() < min_shared)
        continue;
      predicted_.get_or_insert(member) += static_cast<float>(factor * norms[member] / volume);
    }
  }

  SparseAccumulator<Product> products_;
  SparseAccumulator<float> measured_;
  SparseAccumulator<float> predicted_;
  SparseAccumulator<Index> member_counts_;
  std::vector<const Partition*> partitions_;
};

}  // namespace cfcomm::detail
