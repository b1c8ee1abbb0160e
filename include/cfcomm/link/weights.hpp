#pragma once

#include <string_view>

#include <cfcomm/link/path.hpp>

/// The built-in link weights. Sums and means range over the common neighbours y of u and v.
namespace cfcomm::weight {

/// The paper's weight: mean sim(u,y) × mean sim(y,v).
struct ProductOfMeans {
  static constexpr std::string_view name = "product-of-means";  ///< The name in flags and model files.

  /// The accumulator of one pair.
  struct Sums {
    double first = 0;   ///< Σ sim(u,y).
    double second = 0;  ///< Σ sim(y,v).
  };

  /// Adds both edge weights of `path` to `sums`.
  void add(Sums& sums, const Path& path) const {
    sums.first += path.first;
    sums.second += path.second;
  }
  /// Returns the product of the two means.
  double finish(const Sums& sums, Index path_count, const Node&, const Node&) const {
    return sums.first * sums.second / (static_cast<double>(path_count) * path_count);
  }
};

/// Σ sim(u,y) sim(y,v) / strength(y): the two-step transition probability of a random walk from u to v, times
/// the strength of u.
struct RandomWalk {
  static constexpr std::string_view name = "random-walk";  ///< The name in flags and model files.

  /// The accumulator of one pair.
  struct Sums {
    double flow = 0;  ///< Σ sim(u,y) sim(y,v) / strength(y).
  };

  /// Adds the contribution of `path` to `sums`.
  void add(Sums& sums, const Path& path) const {
    sums.flow += static_cast<double>(path.first) * path.second * (1 / path.via.strength);
  }
  /// Returns the accumulated sum.
  double finish(const Sums& sums, Index /*path_count*/, const Node&, const Node&) const { return sums.flow; }
};

}  // namespace cfcomm::weight
