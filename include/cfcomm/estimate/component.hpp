#pragma once

#include <string>
#include <variant>

#include <cfcomm/model/blend.hpp>
#include <cfcomm/model/pipeline.hpp>

namespace cfcomm {

/// A candidate term of an `EstimatedBlend`. Estimation gives it a `TermSettings`.
struct Component {
  /// Identifies the component in `Settings::terms`.
  std::string name;
  /// A `Pipeline`, whose damping is estimated too, or any other `TermMaker`. A pipeline is validated without
  /// its communities and links, unless those come from a `CommunityLinkScore`.
  std::variant<Pipeline, BlendTerm> term;
  bool for_rating = true;   ///< Whether a rating weight is estimated; otherwise it is 0.
  bool for_ranking = true;  ///< Whether a ranking weight is estimated; otherwise it is 0.
  /// Whether the term is fitted even if its weights are 0, for its graph and communities. Its rating weight,
  /// if estimated, has a positive lower bound.
  bool required = false;
  /// The ranking weight is 0 unless the term raises the validation nDCG by this fraction, or by more if few
  /// users are validated. The rating weight is 0 unless it lowers the RMSE by a quarter of this fraction.
  double min_gain = 0.001;

  /// Returns the pipeline, or null if `term` is of another kind.
  const Pipeline* get_pipeline() const { return std::get_if<Pipeline>(&term); }
};

}  // namespace cfcomm
