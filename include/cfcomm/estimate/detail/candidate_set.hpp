#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// The items that can enter one validation user's list under some blend, with the inputs of their scores.
struct CandidateSet {
  /// The columns of `features`. The score of term t is in column `first_score + t`.
  enum Column : std::size_t { log_count, log_appeal, log_popularity, popularity, first_score };

  /// The columns of each trend, which follow those of the terms.
  enum TrendColumn : std::size_t { log_growth, log_recent_popularity, recent_popularity, trend_column_count };

  static constexpr std::size_t lane_count = 4;

  /// The first column of trend number `trend`.
  static std::size_t get_trend_column(std::size_t term_count, std::size_t trend) {
    return first_score + term_count + trend * trend_column_count;
  }

  /// The approximate size of the sets of `query_count` queries, if each term and each order of popularity
  /// supplies `count_per_column` candidates. Those overlap, and a set without a relevant item is dropped.
  static double estimate_bytes(double query_count, std::size_t count_per_column, std::size_t term_count,
                               std::size_t trend_count = 0) {
    constexpr double stored_share = 0.5;
    const std::size_t candidate_count = count_per_column * (1 + term_count + trend_count);
    return stored_share * query_count *
           static_cast<double>(sizeof(float) * candidate_count * get_trend_column(term_count, trend_count));
  }

  std::size_t size = 0;  ///< The number of candidates, padded with zeros to a multiple of `lane_count`.
  std::vector<float> features{};  ///< Column-major.
  std::vector<Index> relevant{};  ///< The positions of the held-out relevant items; not empty.
  Index relevant_count = 0;       ///< Includes the relevant items that are not candidates.
  float log_history_length = 0;

  std::span<const float> get_column(std::size_t column) const {
    return std::span(features).subspan(column * size, size);
  }

  void transfer_fields(Archive& archive) {
    archive.transfer(size, features, relevant, relevant_count, log_history_length);
  }
};

}  // namespace cfcomm::detail
