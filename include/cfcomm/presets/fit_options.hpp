#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/predict/any_attributes.hpp>
#include <cfcomm/predict/knn/known_links.hpp>

namespace cfcomm {

/// The pairs between which the default model predicts links.
enum class LinkScope : std::uint8_t {
  none,         ///< No links, and communities add nothing to a score. Those of users are still detected.
  communities,  ///< Items in and near one small community, by `link::LocalRidge` and `link::CoMembership`.
  unbounded,    ///< Users at distance two, for users with few neighbours. No communities are detected.
};

/// The options of the default model.
struct FitOptions {
  LinkScope links = LinkScope::communities;  ///< The scope of link prediction.
  std::optional<KnownLinks> known_links{};   ///< A trust or follower graph, added as one more term.
  std::uint64_t seed = 0;                    ///< Selects the validation entries, and seeds Louvain.
  std::optional<Settings> settings{};        ///< Estimated from the ratings unless given.

  /// The `SimilarityOptions::column_limit` of every graph: at least 1. It bounds the work per popular item
  /// and per very active user. Default: five times the neighbour count.
  std::optional<Index> column_limit{};

  bool ignore_time = false;          ///< Whether to fit the time-blind model even if the data have times.
  std::vector<double> half_lives{};  ///< `TimeOptions::half_lives`: fixes those of the trends.

  /// From `make_attributes` or `read_attributes`. Their ids are known to the model even without entries.
  AnyAttributes item_attributes{};
  AnyAttributes user_attributes{};  ///< Likewise for the users.

  /// The options of the time-aware model; empty with `ignore_time`.
  std::optional<TimeOptions> get_time_options() const {
    return ignore_time ? std::nullopt : std::optional(TimeOptions{half_lives});
  }

  /// @throws OptionError If a field is out of range.
  void check() const {
    detail::require_option(links <= LinkScope::unbounded, "links", "fit: links must be a LinkScope, got {}",
                           static_cast<int>(links));
    detail::require_option(column_limit != 0U, "column_limit", "fit: column_limit must be at least 1, got 0");
  }
};

}  // namespace cfcomm
