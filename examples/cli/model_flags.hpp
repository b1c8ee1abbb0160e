#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/model/pipeline.hpp>
#include <cfcomm/presets/fit.hpp>

#include "attribute_flags.hpp"
#include "context.hpp"
#include "duration.hpp"
#include "flag_values.hpp"
#include "model_io.hpp"

namespace cfcomm::cli {

/// Fits a model with fixed options to the given ratings.
using Fitter = std::function<TextModel(const TextRatings&)>;

enum class Preset { standard, accurate, paper, textbook };

inline Choices<Preset> get_preset_choices() {
  return {{"default", Preset::standard},
          {"accurate", Preset::accurate},
          {"paper", Preset::paper},
          {"textbook", Preset::textbook}};
}

/// The last pipeline stage that a command uses. Later stages have no flags and are not fitted.
enum class LastStage { similarity, communities, links, ranking, rating, all };

/// `--preset`, and the flags that modify it.
class ModelFlags {
 public:
  static constexpr std::string_view model_section = "Model";
  static constexpr std::string_view stage_section = "Stages (modify the preset paper, otherwise textbook)";

  ModelFlags(Flags& flags, LastStage last_stage);

  /// Whether the flags describe a single pipeline rather than a blend.
  bool is_pipeline() const;
  /// Returns the pipeline that the flags describe; `textbook` if none is given.
  Pipeline make_pipeline(const Context& context) const;
  /// Returns a fitter of the pipeline or blend. It validates the flags, so call it before reading ratings.
  Fitter make_fitter(const Context& context) const;
  /// Rejects the flags that affect only predicted ratings. `condition` is as in `Flags::reject_flags`.
  void reject_rating_flags(std::string_view condition) const;

  std::optional<Side> side() const { return side_; }
  double resolution() const { return louvain_options_.resolution; }

 private:
  void apply_similarity_flags(Pipeline& pipeline) const;
  void apply_community_flags(Pipeline& pipeline, const Context& context) const;
  void apply_link_flags(Pipeline& pipeline, const Context& context) const;
  /// The score that `--links` names, with `--max-community-size` and `--seed` applied.
  AnyLinkScore make_link_score(const Context& context) const;
  /// Whether `--links` names a score that detects its own communities.
  bool has_community_link_score() const;
  void apply_predictor_flags(KNNPredictor& predictor) const;

  const Flags& flags_;
  LastStage last_stage_;
  std::optional<Preset> preset_;
  std::string social_path_;
  BySide<AttributeFile> attribute_files_;
  LinkScope link_scope_ = FitOptions{}.links;
  bool ignore_time_ = false;
  std::vector<Duration> half_lives_;

  std::optional<Side> side_;
  std::optional<AnyMeasure> measure_;
  std::optional<Index> neighbour_count_;
  std::optional<double> shrinkage_;
  std::optional<Index> min_overlap_;
  std::optional<bool> use_louvain_;
  LouvainOptions louvain_options_;
  std::optional<Index> max_community_size_;
  std::string link_score_name_;
  std::optional<AnyLinkWeight> link_weight_;
  std::optional<Keep> keep_;
  std::optional<AnyRule> rule_;
  std::optional<Index> k_;
  std::optional<Index> min_k_;
  std::optional<double> damping_;
};

/// Parses and validates the value of `--popularity-penalty`.
double parse_popularity_penalty(std::string_view text);

/// Returns a fitter of the unmodified `preset`.
Fitter make_preset_fitter(Preset preset, const Context& context);

}  // namespace cfcomm::cli
