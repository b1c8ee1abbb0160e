#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// One `Value` per metric: a number, a `Spread` over folds, or a `Difference` between two models. A metric
/// that is undefined or disabled is `nullopt`.
///
/// O is the set of training ratings, T that of test ratings, and P that of the pairs without a training entry
/// that neighbours can predict. R is a user's number of relevant items.
template <class Value>
struct Figures {
  std::optional<Value> rmse{};  ///< Root mean squared error over T, including fallback predictions.
  std::optional<Value> mae{};   ///< Mean absolute error over T, including fallback predictions.
  std::optional<Value>
      evidence_share{};  ///< The fraction of T that is predicted from at least one neighbour.

  std::optional<Value> reached_rmse{};     ///< The paper's RMSE: over that fraction of T only.
  std::optional<Value> sparsity_decay{};   ///< |O| / (|O| + |P|); lower is better.
  std::optional<Value> reach_coverage{};   ///< The paper's coverage: the fraction of training items in P.
  std::optional<Value> reach_recall{};     ///< The paper's recall: |T ∩ P| / |T|.
  std::optional<Value> reach_precision{};  ///< The paper's precision: |T ∩ P| / |P|.

  std::optional<Value> precision{};  ///< Hits / k, even if the list is shorter than k.
  std::optional<Value> recall{};     ///< Hits / R.
  std::optional<Value> ndcg{};       ///< Normalised discounted cumulative gain, with binary relevance.
  std::optional<Value> map{};        ///< The sum of the precision at each hit, divided by min(R, k).
  std::optional<Value> mrr{};        ///< The reciprocal rank of the first hit; 0 without a hit.
  std::optional<Value> hit_rate{};   ///< The fraction of lists with at least one hit.
  std::optional<Value> catalogue_coverage{};  ///< The fraction of training items that occur in any list.
  std::optional<Value> long_tail_share{};     ///< The fraction of list entries outside the top 20% of items.

  std::optional<Value> new_user_recall{};  ///< `recall` of the users without a training entry.
  std::optional<Value> new_user_ndcg{};    ///< `ndcg` of those users, whom the other top-N metrics omit.

  std::optional<Value> intra_list_diversity{};  ///< 1 minus the mean similarity of the pairs of a list.
  std::optional<Value> novelty{};  ///< The mean over list entries of log2(users / the item's users), in bits.
  std::optional<Value>
      gini{};  ///< The Gini index of the items' list counts: 0 if all are listed equally often.
};

/// The metrics of the users whose number of training entries lies in a closed range.
template <class Value>
struct HistoryGroup : Figures<Value> {
  Index shortest = 0;         ///< The minimum number of training entries.
  Index longest = unlimited;  ///< The maximum number of training entries.

  /// Returns the range as text, such as "0-5" or "101+".
  std::string label() const {
    if (longest == unlimited) return fmt::format("{}+", shortest);
    return longest == shortest ? fmt::to_string(longest) : fmt::format("{}-{}", shortest, longest);
  }
};

}  // namespace cfcomm
