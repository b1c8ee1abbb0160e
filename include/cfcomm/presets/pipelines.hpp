#pragma once

#include <cfcomm/model/pipeline.hpp>

/// Preconfigured estimators. Each has a `fit` member function.
namespace cfcomm::presets {

/// Returns the method of Bessa, Laender, Veloso and Ziviani: all positive Pearson correlations between users,
/// Louvain communities, the top 20% of each community's candidate links by Jaccard score, and the weighted
/// mean over all neighbours.
Pipeline paper();

/// Returns textbook kNN: the mean-centred ratings of the 40 most correlated neighbours that have the rating.
/// It is exact and stores no all-pairs matrix. Ranking uses each node's 100 nearest neighbours.
///
/// @param side `Side::user` for user-based kNN, `Side::item` for item-based.
Pipeline textbook(Side side = Side::user);

}  // namespace cfcomm::presets

#ifndef CFCOMM_COMPILED
#include <cfcomm/presets/detail/pipelines-inl.hpp>
#endif
