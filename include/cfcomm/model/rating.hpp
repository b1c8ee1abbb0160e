#pragma once

#include <span>
#include <vector>

#include <cfcomm/model/engine.hpp>

namespace cfcomm {

/// A user and an item by index; either may be `no_index`.
using Pair = BySide<Index>;

/// Estimates one rating, without clipping it to the scale.
/// @param engine The model.
/// @param pair The training or fold-in profiles of the user and the item.
/// @param workspace Scratch memory of the calling thread.
Prediction predict(const Engine& engine, const BySide<Profile>& pair, Workspace& workspace);

/// Estimates the ratings of `pairs` in parallel, without clipping them to the scale. The pairs are grouped by
/// each term's side, so that the term finds the neighbours of each node once.
std::vector<Prediction> predict(const Engine& engine, std::span<const Pair> pairs,
                                const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/rating-inl.hpp>
#endif
