#pragma once

#include <cstdint>
#include <utility>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/knn/detail/fitted_stages.hpp>
#include <cfcomm/predict/knn/detail/stage_registries.hpp>

// The fields of a term of kind "knn", as docs/model-file.md lists them.
namespace cfcomm::detail {

// The members of a community link to much the same nodes, so the last partition groups the rows.
inline void write_community_links(Writer& writer, const Links& links) {
  writer.write_numbers(links.weight_scale);
  for (const Partition& partition : links.partitions) writer.write_integers(partition.labels());
  writer.write_rows(links.graph, links.partitions.back().labels());
}

inline Links read_community_links(Reader& reader, Index node_count, const EnsembleOptions& ensemble) {
  Links links{.weight_scale = reader.read_number<float>()};
  while (links.partitions.size() < ensemble.seed_count * ensemble.max_community_sizes.size()) {
    links.partitions.emplace_back(reader.read_integers(node_count));
  }
  links.graph = reader.read_graph(node_count, links.partitions.back().labels());
  return links;
}

inline void write_stages(Writer& writer, const Stages& stages, const FittedStages& fitted) {
  const auto& [side, rule, knn] = stages.predictor;
  writer.write_numbers(side, knn.k, knn.min_k, knn.damping, knn.among, knn.normalisation, stages.backbone,
                       knn.links_only);
  writer.write_policy(rule.record(), "rule");
  writer.write_policy(stages.communities.record(), "community method");
  writer.write_shared_graph(fitted.graph);
  writer.write_integers(fitted.partition->labels());

  const auto* const similarity = stages.similarity();
  writer.write_numbers(similarity != nullptr);
  if (similarity != nullptr) {
    const SimilarityOptions& options = similarity->options();
    writer.write_policy(similarity->measure().record(), "similarity measure");
    writer.write_numbers(options.neighbours, options.shrinkage, options.min_overlap, options.column_limit);
  }

  writer.write_numbers(stages.links.has_value());
  if (!stages.links) return;
  const LinkOptions& options = stages.links->options();
  writer.write_policy(stages.links->score().record(), "link score");
  writer.write_policy(stages.weighter.rule().record(), "link weight");
  writer.write_numbers(options.keep.is_fraction(), options.keep.fraction().value, options.keep.count(),
                       options.order, options.only_below, options.weight_bits);
  if (!fitted.linker) return write_community_links(writer, *fitted.links);
  writer.write_rows(fitted.linker->backbone());
  writer.write_rows(fitted.links->graph);
  writer.write_array(fitted.links->scores);
  writer.write_numbers(std::uint64_t{fitted.links->cutoffs.size()});
  for (const auto& [score, weight, low, high] : fitted.links->cutoffs) {
    writer.write_numbers(score, weight, low, high);
  }
}

inline void read_link_stages(Reader& reader, const StageRegistries& registries, Stages& stages,
                             FittedStages& fitted) {
  const AnyLinkScore score = registries.link_scores.restore(reader.read_policy());
  stages.weighter = TransitiveWeighter<AnyLinkWeight>(registries.link_weights.restore(reader.read_policy()));
  const auto is_fraction = reader.read_number<bool>();
  const Fraction fraction{reader.read_number<double>()};
  const auto count = reader.read_number<Index>();
  const LinkPredictor<AnyLinkScore> predictor(
      score, {is_fraction ? Keep(fraction) : Keep(count), reader.read_enum(LinkOrder::weight),
              reader.read_number<Index>(),
              reader.format_version() >= 2 ? reader.read_number<unsigned>() : LinkOptions{}.weight_bits});
  stages.links = predictor;
  if (const CommunityLinkMethod* const method = score.community_method()) {
    fitted.links = to_shared(read_community_links(reader, fitted.graph->size(), method->ensemble));
    return;
  }

  Graph backbone = reader.read_graph(fitted.graph->size());
  Links links{reader.read_graph(fitted.graph->size())};
  links.scores = reader.read_array<float>(links.graph.entries());
  links.cutoffs.resize(reader.read_count(sizeof(LinkCutoff)));
  for (auto& [link_score, weight, low, high] : links.cutoffs)
    reader.read_numbers(link_score, weight, low, high);
  fitted.linker.emplace(std::move(backbone), *fitted.partition, links.cutoffs, predictor, stages.weighter);
  fitted.links = to_shared(std::move(links));
}

/// The inverse of `write_stages`. The similarity index is not stored, and is left empty.
inline std::pair<Stages, FittedStages> read_stages(Reader& reader, const RatingMatrix& ratings,
                                                   const StageRegistries& registries) {
  const Side side = reader.read_enum(Side::item);
  KNNOptions knn;
  Index backbone = 0;
  reader.read_numbers(knn.k, knn.min_k, knn.damping);
  knn.among = reader.read_enum(Among::everyone);
  reader.read_numbers(knn.normalisation, backbone);
  if (reader.format_version() >= 2) reader.read_numbers(knn.links_only);
  const AnyRule rule = registries.rules.restore(reader.read_policy());
  const AnyCommunities communities = registries.communities.restore(reader.read_policy());

  const Index node_count = ratings.count(side);
  const KnownLinks graph(reader.read_shared_graph(node_count));  // checks that all weights are positive
  FittedStages fitted{.graph = graph.graph(),
                      .partition = to_shared(Partition(reader.read_integers(node_count))),
                      .links = to_shared(make_empty_links(node_count))};
  Stages stages{graph, communities, std::nullopt, TransitiveWeighter<>{}, {side, rule, knn}, backbone};
  if (reader.read_number<bool>()) {
    const AnyMeasure measure = registries.measures.restore(reader.read_policy());
    SimilarityOptions options;
    reader.read_numbers(options.neighbours, options.shrinkage, options.min_overlap, options.column_limit);
    stages.graph = SimilarityGraph<AnyMeasure>(measure, options);
  }
  if (reader.read_number<bool>()) read_link_stages(reader, registries, stages, fitted);
  return {std::move(stages), std::move(fitted)};
}

}  // namespace cfcomm::detail
