#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/presets/pipelines.hpp>

namespace test {

using Rows = std::vector<std::tuple<std::string, std::string, float>>;
using Ratings = cfcomm::Ratings<std::string, std::string>;
using Model = cfcomm::Model<std::string, std::string>;

/// Small enough for exhaustive checks, and sparse enough that predicted links matter.
Ratings make_sparse_ratings(std::uint64_t seed = 1);

Rows make_rows(const Ratings& ratings);

Ratings get_training_ratings(const Model& model);

/// Plain kNN with cosine similarity.
cfcomm::Pipeline make_cosine_knn(cfcomm::Side side = cfcomm::Side::user,
                                 const cfcomm::AnyRule& rule = cfcomm::rule::WeightedMean{});

/// A pipeline with all five stages and short neighbour lists.
cfcomm::Pipeline make_linked_knn(cfcomm::Side side);

/// A `make_linked_knn` on each side, and a popularity prior.
cfcomm::Blend make_linked_blend();

template <class Id>
std::vector<Id> get_ids(const std::vector<cfcomm::Pick<Id>>& picks) {
  std::vector<Id> ids;
  ids.reserve(picks.size());
  for (const auto& pick : picks) ids.push_back(pick.item);
  return ids;
}

template <class Id>
std::vector<Id> get_ids(const std::vector<cfcomm::Match<Id>>& matches) {
  std::vector<Id> ids;
  ids.reserve(matches.size());
  for (const auto& match : matches) ids.push_back(match.id);
  return ids;
}

using Outputs = std::pair<std::vector<cfcomm::Prediction>, std::vector<Model::Picks>>;

/// The prediction of every pair, and the list of every user.
Outputs collect_outputs(const Model& model, const cfcomm::Execution& execution = {.threads = 1});

}  // namespace test
