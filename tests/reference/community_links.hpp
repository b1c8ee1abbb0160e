#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/link/co_membership.hpp>
#include <cfcomm/link/local_ridge.hpp>

// Dense reference implementations of the community link scores, before any selection.
namespace reference::community_links {

using cfcomm::Index;
using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

/// Gauss-Jordan elimination without pivoting, which suffices for a positive definite matrix.
inline Matrix invert(Matrix matrix) {
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const double pivot = matrix[k][k];
    matrix[k][k] = 1;
    for (double& value : matrix[k]) value /= pivot;
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      if (i == k) continue;
      const double factor = matrix[i][k];
      matrix[i][k] = 0;
      for (std::size_t j = 0; j < matrix.size(); ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  return matrix;
}

inline double compute_dot_product(const cfcomm::SparseRows& gains, Index a, Index b) {
  double sum = 0;
  for (const auto [column, gain] : gains[a])
    sum += static_cast<double>(gain) * gains[b].find(column).value_or(0);
  return sum;
}

inline Vector compute_degrees(const cfcomm::SparseRows& gains) {
  Vector degrees(gains.rows());
  for (Index node = 0; node < gains.rows(); ++node) degrees[node] = compute_dot_product(gains, node, node);
  return degrees;
}

inline Matrix compute_weights(const cfcomm::link::CoMembership& policy,
                              const cfcomm::CommunityLinkInput& input) {
  const Vector degrees = compute_degrees(input.gains);
  const double exponent = policy.popularity_exponent * (input.side == cfcomm::Side::item ? 1 : -1);
  Matrix weights(degrees.size(), Vector(degrees.size()));
  for (const cfcomm::Partition& partition : input.partitions) {
    for (Index from = 0; from < degrees.size(); ++from) {
      double volume = 0;
      for (const Index member : partition.members(partition[from])) volume += degrees[member];
      for (const Index to : partition.members(partition[from])) {
        if (to != from && degrees[from] * degrees[to] > 0)
          weights[from][to] += std::pow(degrees[to], exponent) / volume;
      }
    }
  }
  return weights;
}

/// The members of `community`, then the outside nodes with the most edge weight into it.
inline std::vector<Index> select_block(const cfcomm::Graph& backbone, const cfcomm::Partition& partition,
                                       Index community, Index block_size) {
  Vector edge_weights(backbone.size());
  std::vector<Index> outside;
  for (Index node = 0; node < backbone.size(); ++node) {
    for (const auto [neighbour, weight] : backbone[node]) {
      if (partition[neighbour] == community) edge_weights[node] += weight;
    }
    if (partition[node] != community && edge_weights[node] > 0) outside.push_back(node);
  }
  std::stable_sort(outside.begin(), outside.end(),
                   [&](Index a, Index b) { return edge_weights[a] > edge_weights[b]; });
  std::vector<Index> block(partition.members(community).begin(), partition.members(community).end());
  block.insert(block.end(), outside.begin(), outside.end());
  block.resize(std::min<std::size_t>(block.size(), block_size));
  return block;
}

/// The weights under one partition, whose communities must be within `policy.max_community_size`.
inline Matrix compute_weights(const cfcomm::link::LocalRidge& policy, const cfcomm::CommunityLinkInput& input,
                              const cfcomm::Partition& partition) {
  const Vector degrees = compute_degrees(input.gains);
  double diagonal_sum = 0;
  for (const double degree : degrees) diagonal_sum += std::pow(degree, 0.3);
  const auto count = std::count_if(degrees.begin(), degrees.end(), [](double degree) { return degree > 0; });
  const double ridge = policy.ridge * (count > 0 ? diagonal_sum / static_cast<double>(count) : 1);

  Matrix weights(degrees.size(), Vector(degrees.size()));
  for (Index community = 0; community < partition.communities(); ++community) {
    const std::vector<Index> block = select_block(input.backbone, partition, community, policy.block_size);
    Matrix gram(block.size(), Vector(block.size()));
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (std::size_t j = 0; j < block.size(); ++j) {
        const double product = compute_dot_product(input.gains, block[i], block[j]);
        if (product > 0) gram[i][j] = product * std::pow(degrees[block[i]] * degrees[block[j]], -0.35);
      }
      gram[i][i] += ridge;
    }
    const Matrix inverse = invert(gram);
    for (std::size_t i = 0; i < partition.members(community).size(); ++i) {
      if (degrees[block[i]] == 0 || input.backbone[block[i]].empty()) continue;
      for (std::size_t j = 0; j < block.size(); ++j) {
        if (j == i) continue;
        weights[block[i]][block[j]] =
            -ridge * inverse[i][j] * std::pow(degrees[block[j]] / degrees[block[i]], 0.15);
      }
    }
  }
  return weights;
}

}  // namespace reference::community_links
