#pragma once

#include <span>
#include <vector>

#include <cfcomm/model/engine.hpp>
#include <cfcomm/predict/candidate_filter.hpp>

// The list queries by index. Each returns at most `filter.count` elements in descending order of score,
// breaks ties by the lower index, and throws `OptionError` for an invalid filter.
namespace cfcomm {

/// The top items for a training or fold-in profile, in O(entries of the terms' weighted rows).
std::vector<Pick<Index>> recommend(const Engine& engine, const Profile& user, const CandidateFilter& filter,
                                   Workspace& workspace);

/// The top users for `item`, which may be `no_index`: `recommend` transposed, without the prior or padding.
/// @throws Error with `ErrorCode::unsupported` if a ranking term does not override `Term::score_users`.
std::vector<Match<Index>> audience(const Engine& engine, Index item, const CandidateFilter& filter,
                                   Workspace& workspace);

/// The users or items with the largest summed similarity to `queries`, which are excluded. Similarities are
/// computed on demand, so `filter` sees every candidate.
/// @param engine The measure is that of `engine.graph_term(side)`, or the binary cosine if that is null,
/// unless `engine.item_similarity()` selects another for the items.
/// @param side The side of `queries` and of the result.
/// @param queries Distinct training indices.
/// @param min_shared The number of entries that a pair must have in common.
/// @param filter The list length and the eligible candidates.
/// @param workspace Scratch memory of the calling thread.
std::vector<Match<Index>> find_similar(const Engine& engine, Side side, std::span<const Index> queries,
                                       Index min_shared, const CandidateFilter& filter, Workspace& workspace);

/// The community of a training or fold-in user in `engine.graph_term(Side::user)`, or `no_index`. A user
/// without a neighbour in that graph joins the community of the users with similar attributes.
Index find_community(const Engine& engine, const Profile& user, Workspace& workspace);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/ranking-inl.hpp>
#endif
