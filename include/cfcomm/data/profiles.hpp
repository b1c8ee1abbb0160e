#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/data/biases.hpp>
#include <cfcomm/data/gain.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm {

/// Summary statistics of one user's or one item's entries.
struct Summary {
  Index seen = 0;        ///< The number of entries.
  Index rated = 0;       ///< The number of entries that are not `unrated`.
  double mean = 0;       ///< The mean rating; the global mean if there are no ratings.
  double deviation = 0;  ///< The standard deviation of the ratings; the global one if it would be 0.
  double bias = 0;       ///< The user's or item's term of the baseline predictor.
};

/// A view of the entries and statistics of one user or item, from training or folded in.
struct Profile {
  Index index = no_index;  ///< `no_index` for a fold-in profile or an unknown id.
  Row seen{};              ///< All entries; values may be `unrated`.
  Row rated{};             ///< The entries that are not `unrated`.
  Summary summary{};       ///< The statistics of the entries.
  /// For a user in a live session, the events behind `seen`, ordered by item and then by time; else empty.
  std::span<const Event> events{};
  /// For a visitor who brought attributes, their ascending indices in the users' `AttributeTable`.
  std::optional<std::span<const Index>> attributes{};
};

/// Training ratings with their biases and summaries: the input of every stage. Copies share their memory.
class Profiles {
 public:
  /// Fits the biases, in O(rounds × ratings).
  /// @throws Error If `options` is invalid, or the `ValueDomain` of `ratings` is ambiguous.
  explicit Profiles(const RatingMatrix& ratings, const BiasOptions& options = {},
                    const Execution& execution = {});

  /// Adopts biases that were fitted to `ratings`, in O(ratings).
  /// @throws Error If the `ValueDomain` of `ratings` is ambiguous.
  Profiles(Biases biases, RatingMatrix ratings, const Execution& execution = {});

  /// For internal use: profiles whose biases and statistics are all 0, in O(users + items).
  /// @throws Error If the `ValueDomain` of `ratings` is ambiguous.
  static Profiles make_without_statistics(RatingMatrix ratings);

  /// For internal use: these profiles after a patch, in O(nodes + the entries of the changed ones). A changed
  /// node's bias is fitted against those of `snapshot`, so the result does not depend on earlier patches.
  Profiles patch(const Profiles& snapshot, RatingMatrix ratings, const BySide<std::vector<Index>>& changed,
                 const Execution& execution) const;

  /// The ratings.
  const RatingMatrix& ratings() const { return ratings_; }
  /// The baseline predictor.
  const Biases& biases() const { return data_->biases; }
  /// The mean of all ratings.
  double mean() const { return data_->biases.mean; }
  /// The standard deviation of all ratings.
  double deviation() const { return data_->deviation; }
  /// The gain function of the ratings' domain.
  Gain gain() const { return data_->gain; }
  /// The summary of each member of `side`.
  std::span<const Summary> summaries(Side side) const { return data_->summaries[side]; }

  /// The profile of member `index` of `side`; an empty profile for `no_index`.
  Profile get_profile(Side side, Index index) const {
    if (index == no_index) return make_fold_in_profile(side, {}, {});
    return {index, ratings_.seen(side)[index], ratings_.rated(side)[index], summaries(side)[index]};
  }

  /// The profile of a user or item that was not in training, in O(rated). It views `seen` and `rated`.
  Profile make_fold_in_profile(Side side, Row seen, Row rated) const;

 private:
  struct Data {
    Biases biases;
    Gain gain;
    double deviation = 0;
    BySide<std::vector<Summary>> summaries{};
  };

  Profiles(std::in_place_t, RatingMatrix ratings, std::shared_ptr<const Data> data)
      : ratings_(std::move(ratings)), data_(std::move(data)) {}

  Summary compute_summary(Row seen, Row rated, double bias) const;

  RatingMatrix ratings_;
  std::shared_ptr<const Data> data_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/profiles-inl.hpp>
#endif
