#pragma once

#include <cmath>
#include <string_view>

#include <cfcomm/link/path.hpp>

/// The built-in link scores. N(u) is the set of neighbours of u, and C = N(u) ∩ N(v).
namespace cfcomm::link {

/// The number of common neighbours.
struct CommonNeighbours {
  static constexpr std::string_view name = "common-neighbours";  ///< The name in flags and model files.

  /// Returns |C|.
  double finish(double /*sum*/, Index path_count, const Node&, const Node&) const { return path_count; }
};

/// The Jaccard index of the two neighbour sets.
struct Jaccard {
  static constexpr std::string_view name = "jaccard";  ///< The name in flags and model files.

  /// Returns |C| / |N(u) ∪ N(v)|.
  double finish(double /*sum*/, Index path_count, const Node& from, const Node& to) const {
    return path_count / static_cast<double>(from.degree + (to.degree - path_count));
  }
};

/// The Adamic-Adar index (2003), which discounts common neighbours by the logarithm of their degree.
struct AdamicAdar {
  static constexpr std::string_view name = "adamic-adar";  ///< The name in flags and model files.
  static constexpr bool ignores_second_step = true;        ///< `term` does not read `Path::second`.

  /// Returns 1 / ln |N(y)|. A common neighbour has degree at least 2, so the logarithm is positive.
  double term(const Path& path) const { return 1.0 / std::log(path.via.degree); }
  /// Returns the sum of `term` over C.
  double finish(double sum, Index /*path_count*/, const Node&, const Node&) const { return sum; }
};

/// The preferential attachment index, which favours nodes of high degree.
struct PreferentialAttachment {
  static constexpr std::string_view name = "preferential-attachment";  ///< The name in flags and model files.

  /// Returns |N(u)| |N(v)|.
  double finish(double /*sum*/, Index /*path_count*/, const Node& from, const Node& to) const {
    return static_cast<double>(from.degree) * to.degree;
  }
};

/// The resource allocation index (Zhou, Lü and Zhang, 2009), which weights a common neighbour by 1 / degree.
struct ResourceAllocation {
  static constexpr std::string_view name = "resource-allocation";  ///< The name in flags and model files.
  static constexpr bool ignores_second_step = true;                ///< `term` does not read `Path::second`.

  /// Returns 1 / |N(y)|.
  double term(const Path& path) const { return 1.0 / path.via.degree; }
  /// Returns the sum of `term` over C.
  double finish(double sum, Index /*path_count*/, const Node&, const Node&) const { return sum; }
};

}  // namespace cfcomm::link
