#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include <cfcomm/predict/candidate_filter.hpp>
#include <cfcomm/presets/accurate.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "input_flags.hpp"
#include "model_flags.hpp"

namespace cfcomm::cli {
namespace {

// A fraction would keep a number of links that grows with the community size.
constexpr Index default_community_link_count = 100;

bool is_blend(Preset preset) { return preset == Preset::standard || preset == Preset::accurate; }

Keep parse_keep(std::string_view text) {
  if (text.ends_with('%')) return Fraction{parse_percent(text)};
  if (text.contains('.')) throw_usage_error("expected a count, or a percentage such as 20%, got {}", text);
  return parse_count(text);
}

std::vector<Duration> parse_half_lives(std::string_view text) {
  std::vector<Duration> half_lives;
  FitOptions options;
  for (const std::string_view field : split_text(text, ",")) {
    options.half_lives.push_back(half_lives.emplace_back(parse_duration(field)).value);
  }
  options.check();
  return half_lives;
}

/// Returns the names in `registry` as a comma-separated list, wrapped for the help.
template <class Policy>
std::string format_policy_names(const PolicyRegistry<Policy>& registry) {
  constexpr std::size_t max_line_length = 48;
  std::string text;
  std::size_t line_start = 0;
  for (const std::string& name : registry.names()) {
    const bool is_line_full = text.size() - line_start + name.size() > max_line_length;
    if (!text.empty()) text += is_line_full ? ",\n" : ", ";
    if (is_line_full) line_start = text.size();
    text += name;
  }
  return text;
}

/// Adds a flag whose value names a policy in `registry`.
template <class Policy>
void add_policy_flag(Flags& flags, const std::string& name, std::optional<Policy>& target,
                     const PolicyRegistry<Policy>& registry) {
  flags.add_option(name, "NAME",
                   store_in(target, [registry](std::string_view text) { return registry[text]; }),
                   format_policy_names(registry));
}

KnownLinks make_known_links(const EdgeList& social, const TextIds& users) {
  check_id_spelling(users, social.nodes.ids(), "the ids of --social");
  std::vector<std::tuple<std::string_view, std::string_view, float>> links;
  links.reserve(social.edges.size());
  for (const auto [from, to, weight] : social.edges) {
    links.emplace_back(social.nodes[from], social.nodes[to], weight);
  }
  KnownLinks known_links(users, links);
  if (known_links.graph()->entries() == 0) {
    throw Error("--social: no edge connects two users of the ratings", {.code = ErrorCode::id_mismatch});
  }
  return known_links;
}

Fitter make_blend_fitter(Preset preset, const FitOptions& base_options,
                         const std::vector<Duration>& half_lives, const std::optional<EdgeList>& social,
                         const Context& context) {
  return [=, &context](const TextRatings& ratings) {
    FitOptions options = base_options;
    for (const Duration& half_life : half_lives) {
      options.half_lives.push_back(half_life.resolve(ratings.matrix(), "--half-lives"));
    }
    if (social) options.known_links = make_known_links(*social, ratings.users());
    const EstimatedBlend blend =
        preset == Preset::accurate ? presets::accurate(options) : presets::standard(options);
    return blend.fit(ratings, context.execution());
  };
}

Fitter make_pipeline_fitter(const Pipeline& pipeline, const Context& context) {
  return
      [pipeline, &context](const TextRatings& ratings) { return pipeline.fit(ratings, context.execution()); };
}

/// Skips the stored similarity graph. With `Among::everyone`, only link prediction and ranking read it.
Fitter make_lazy_fitter(const Pipeline& pipeline, const Context& context) {
  return [pipeline, &context](const TextRatings& ratings) {
    const Execution& execution = context.execution();
    const Training training(Profiles(ratings.matrix(), pipeline.biases, execution));
    const auto term =
        context.time_stage("similarity", [&] { return pipeline.fit_lazy_term(training, execution); });
    return TextModel(ratings.users(), ratings.items(), Engine(training, {{term}}));
  };
}

Pipeline make_base_pipeline(std::optional<Preset> preset) {
  return preset == Preset::paper ? presets::paper() : presets::textbook();
}

}  // namespace

ModelFlags::ModelFlags(Flags& flags, LastStage last_stage) : flags_(flags), last_stage_(last_stage) {
  flags.begin_section(model_section);
  add_choice(flags, "--preset", preset_, get_preset_choices(), "Model");
  if (last_stage >= LastStage::ranking) {
    flags.add_input_file("--social", social_path_, "Edge list of trust or follow relations, for a blend");
    add_attribute_flags(flags, attribute_files_, "for a blend");
    flags.add_switch("--ignore-time", ignore_time_, "Fit the time-blind blend even if the data has times");
    flags.add_option("--half-lives", "1d,7d", store_in(half_lives_, parse_half_lives),
                     "Half-lives of a blend's trends [estimated]");
  }
  if (last_stage >= LastStage::links) {
    add_choice<LinkScope>(flags, "--link-scope", link_scope_,
                          {{"communities", LinkScope::communities},
                           {"unbounded", LinkScope::unbounded},
                           {"none", LinkScope::none}},
                          "Scope of a blend's links");
  }

  flags.begin_section(stage_section);
  add_choice<Side>(flags, "--side", side_, {{"user", Side::user}, {"item", Side::item}},
                   "User-based or item-based");
  add_policy_flag(flags, "--similarity", measure_, builtin_measures());
  flags.add_option("--shrinkage", "X", store_in(shrinkage_),
                   "Multiply a similarity by overlap / (overlap + X)");
  flags.add_option("--min-overlap", "N", store_in(min_overlap_),
                   "Minimum number of common entries of a pair");
  flags.add_option("--neighbours", "N|all", store_in(neighbour_count_, parse_limit),
                   "Neighbours stored per node; ratings use only these");
  if (last_stage < LastStage::communities) return;
  add_choice<bool>(flags, "--communities", use_louvain_, {{"louvain", true}, {"none", false}},
                   "Community detection");
  flags.add_option("--resolution", "X", store_in(louvain_options_.resolution),
                   "Larger values give smaller communities [1]");
  flags.add_switch("--refine", louvain_options_.refine, "Add the refinement step of the Leiden algorithm");
  flags.add_option("--max-community-size", "N", store_in(max_community_size_, parse_count),
                   "Size limit of co-membership [256], local-ridge [128],\nor else Louvain [none]");
  if (last_stage < LastStage::links) return;
  flags.add_option("--links", "NAME|none", store_in(link_score_name_),
                   format_policy_names(builtin_link_scores()));
  add_policy_flag(flags, "--weight", link_weight_, builtin_link_weights());
  flags.add_option("--keep", "20%|N", store_in(keep_, parse_keep),
                   "Links kept: percentage per community, or count per node");
  if (last_stage < LastStage::rating) return;
  add_policy_flag(flags, "--rule", rule_, builtin_rules());
  flags.add_option("-k", "N|all", store_in(k_, parse_limit), "Maximum number of neighbours per prediction");
  flags.add_option("--min-k", "N", store_in(min_k_), "With fewer neighbours, use the fallback [1]");
  flags.add_option("--damping", "X", store_in(damping_), "Added to the sum of the weights [0]");
}

bool ModelFlags::is_pipeline() const {
  return preset_ ? !is_blend(*preset_) : !flags_.find_first_given(stage_section).empty();
}

Pipeline ModelFlags::make_pipeline(const Context& context) const {
  constexpr std::string_view condition =
      "on a single pipeline; it applies to the presets default and accurate";
  flags_.reject_flags({"--social", "--link-scope", "--ignore-time", "--half-lives"}, condition);
  reject_attribute_flags(flags_, condition);
  Pipeline pipeline = make_base_pipeline(preset_);
  apply_similarity_flags(pipeline);
  apply_community_flags(pipeline, context);
  apply_link_flags(pipeline, context);
  apply_predictor_flags(pipeline.predictor);
  pipeline.check();
  return pipeline;
}

Fitter ModelFlags::make_fitter(const Context& context) const {
  if (is_pipeline()) {
    const Pipeline pipeline = make_pipeline(context);
    const bool needs_graph = last_stage_ != LastStage::rating ||
                             pipeline.predictor.options.among != Among::everyone || pipeline.links;
    return needs_graph ? make_pipeline_fitter(pipeline, context) : make_lazy_fitter(pipeline, context);
  }
  flags_.reject_section(stage_section, "on a blend; stage flags modify the presets paper and textbook");
  if (ignore_time_) flags_.reject_flags({"--half-lives"}, "with --ignore-time");
  return make_blend_fitter(
      preset_.value_or(Preset::standard),
      {.links = link_scope_,
       .seed = context.get_seed(),
       .ignore_time = ignore_time_,
       .item_attributes = attribute_files_.item.load(context),
       .user_attributes = attribute_files_.user.load(context)},
      half_lives_,
      social_path_.empty() ? std::nullopt : std::optional(load_social_links(context, social_path_)), context);
}

void ModelFlags::reject_rating_flags(std::string_view condition) const {
  flags_.reject_flags({"--rule", "-k", "--min-k", "--damping"}, condition);
}

void ModelFlags::apply_similarity_flags(Pipeline& pipeline) const {
  const SimilarityGraph<AnyMeasure> base = *pipeline.similarity();
  SimilarityOptions options = base.options();
  options.neighbours = neighbour_count_.value_or(options.neighbours);
  options.shrinkage = shrinkage_.value_or(options.shrinkage);
  options.min_overlap = min_overlap_.value_or(options.min_overlap);
  pipeline.graph = SimilarityGraph<AnyMeasure>(measure_.value_or(base.measure()), options);
}

void ModelFlags::apply_community_flags(Pipeline& pipeline, const Context& context) const {
  if (!use_louvain_.value_or(pipeline.communities.is_enabled() || last_stage_ == LastStage::communities)) {
    flags_.reject_flags({"--resolution", "--refine"}, "without --communities louvain");
    if (!has_community_link_score()) {
      flags_.reject_flags({"--max-community-size"},
                          "without --communities louvain, or --links co-membership or local-ridge");
    }
    pipeline.communities = NoCommunities{};
    return;
  }
  LouvainOptions options = louvain_options_;
  options.seed = context.get_seed(preset_ == Preset::paper ? 1 : 0);
  if (!has_community_link_score()) options.max_community_size = max_community_size_.value_or(unlimited);
  pipeline.communities = Louvain(options);
}

bool ModelFlags::has_community_link_score() const {
  return link_score_name_ == link::CoMembership::name || link_score_name_ == link::LocalRidge::name;
}

AnyLinkScore ModelFlags::make_link_score(const Context& context) const {
  if (!has_community_link_score()) return builtin_link_scores()[link_score_name_];
  const auto seed = static_cast<std::uint32_t>(context.get_seed() ^ context.get_seed() >> 32U);
  if (link_score_name_ == link::CoMembership::name) {
    link::CoMembership score{.seed = seed};
    score.max_community_size = max_community_size_.value_or(score.max_community_size);
    // The size limits are the maximum divided by powers of 4, rounded down.
    score.min_community_size = std::max<Index>(score.max_community_size, 2);
    while (score.min_community_size / 4 >= link::CoMembership{}.min_community_size)
      score.min_community_size /= 4;
    return score;
  }
  link::LocalRidge score{.seed = seed};
  const Index outside_count = score.block_size - score.max_community_size;
  score.max_community_size = max_community_size_.value_or(score.max_community_size);
  score.block_size =
      std::min(score.max_community_size, link::LocalRidge::max_block_size - outside_count) + outside_count;
  return score;
}

void ModelFlags::apply_link_flags(Pipeline& pipeline, const Context& context) const {
  const bool is_score_given = flags_.is_given("--links");
  const bool has_links =
      is_score_given ? link_score_name_ != "none" : pipeline.links || last_stage_ == LastStage::links;
  if (last_stage_ < LastStage::links || !has_links) {
    flags_.reject_flags({"--weight", "--keep"}, "without link prediction; select a score with --links");
    pipeline.links.reset();
    return;
  }
  const LinkPredictor<AnyLinkScore> base = pipeline.links.value_or(LinkPredictor<>{});
  LinkOptions options = base.options();
  if (has_community_link_score()) {
    flags_.reject_flags({"--weight"},
                        "with --links co-membership or local-ridge, which compute their own weights");
    options.keep = default_community_link_count;
  }
  options.keep = keep_.value_or(options.keep);
  pipeline.links.emplace(is_score_given ? make_link_score(context) : base.score(), options);
  if (link_weight_) pipeline.weighter = TransitiveWeighter<AnyLinkWeight>(*link_weight_);
}

void ModelFlags::apply_predictor_flags(KNNPredictor& predictor) const {
  predictor.side = side_.value_or(predictor.side);
  predictor.rule = rule_.value_or(predictor.rule);
  KNNOptions& options = predictor.options;
  options.k = k_.value_or(options.k);
  options.min_k = min_k_.value_or(options.min_k);
  options.damping = damping_.value_or(options.damping);
  if (neighbour_count_) options.among = Among::graph;
}

double parse_popularity_penalty(std::string_view text) {
  const CandidateFilter filter{.popularity_penalty = parse_number<double>(text)};
  filter.check();
  return filter.popularity_penalty;
}

Fitter make_preset_fitter(Preset preset, const Context& context) {
  if (is_blend(preset))
    return make_blend_fitter(preset, {.seed = context.get_seed()}, {}, std::nullopt, context);
  return make_pipeline_fitter(make_base_pipeline(preset), context);
}

}  // namespace cfcomm::cli
