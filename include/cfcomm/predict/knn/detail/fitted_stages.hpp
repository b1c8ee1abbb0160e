#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/link/linker.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/index_remapping.hpp>
#include <cfcomm/predict/knn/detail/graph_update.hpp>
#include <cfcomm/predict/knn/detail/knn_scoring.hpp>
#include <cfcomm/predict/knn/stages.hpp>

namespace cfcomm::detail {

template <class T>
std::shared_ptr<const T> to_shared(T value) {
  return std::make_shared<const T>(std::move(value));
}

inline Links make_empty_links(Index node_count) {
  return {Graph(SparseRows(node_count, std::vector<Offset>(std::size_t{node_count} + 1), {}, {}))};
}

/// The outputs of the stages before the predictor. Each is shared, so that another fit can reuse it.
struct FittedStages {
  std::optional<SimilarityIndex> index{};  ///< Empty for `KnownLinks`.
  std::shared_ptr<const Graph> graph = std::make_shared<const Graph>();
  std::shared_ptr<const Partition> partition = std::make_shared<const Partition>();
  std::shared_ptr<const Links> links = std::make_shared<const Links>();
  std::optional<Linker> linker{};  ///< Empty unless the links come from two-hop paths.
};

/// Runs stages one at a time. Each needs the preceding stages' outputs, from this fitter or `initial`.
class StageFitter {
 public:
  StageFitter(const Stages& stages, const Training& training, const Execution& execution,
              FittedStages initial = {})
      : stages_(stages), profiles_(training.profiles()), execution_(execution), fitted_(std::move(initial)) {
    stages.check();
  }

  StageFitter& build_index() {
    if (const auto* const similarity = stages_.similarity()) {
      fitted_.index = similarity->index(profiles_, side(), execution_);
    }
    return *this;
  }

  /// Includes `build_index`.
  StageFitter& build_graph() {
    fitted_.graph = run_timed(execution_, "similarity", [&] {
      build_index();
      return fitted_.index ? to_shared(fitted_.index->build(execution_))
                           : std::get<KnownLinks>(stages_.graph).graph();
    });
    require_node_count(*fitted_.graph, profiles_.ratings(), side(), "KnownLinks");
    return *this;
  }

  /// Frees the inverted index if it exceeds `max_bytes` and neither the later stages nor the queries of
  /// stored nodes read it. The first query that needs it builds it again, as in a loaded model.
  StageFitter& limit_index_size(double max_bytes) {
    const bool is_needed = stages_.predictor.options.among == Among::everyone ||
                           (stages_.links && stages_.community_link_method() == nullptr);
    if (is_needed || estimate_index_bytes({profiles_.ratings(), side()}) <= max_bytes) return *this;
    build_index();
    return *this;
  }

  /// The alternative to `build_graph` if `other` has the same similarities, in rows of at least this length.
  StageFitter& reuse_graph(const FittedStages& other) {
    const SimilarityOptions& options = stages_.similarity()->options();
    if (other.index && other.index->options() == options) {
      fitted_.index = other.index;
      fitted_.graph = other.graph;
    } else {
      build_index();
      fitted_.graph = to_shared(other.graph->strongest(options.neighbours, execution_));
    }
    return *this;
  }

  StageFitter& detect_communities() {
    const auto detect = [&] {
      return stages_.communities.detect(get_truncated_graph().undirected(execution_), execution_);
    };
    fitted_.partition =
        to_shared(stages_.communities.is_enabled() ? run_timed(execution_, "communities", detect)
                                                   : Partition::whole(node_count()));
    return *this;
  }

  /// The incremental alternative to `build_graph`.
  StageFitter& update_graph_from(const Graph& old, const IndexRemapping& remapping) {
    build_index();
    fitted_.graph = fitted_.index ? to_shared(update_graph(old, *fitted_.index, remapping.new_index[side()],
                                                           remapping.changed[side()], execution_))
                                  : std::get<KnownLinks>(stages_.graph).graph();
    return *this;
  }

  /// The incremental alternative to `detect_communities`.
  StageFitter& update_communities(const Partition& old, const IndexRemapping& remapping) {
    fitted_.partition =
        to_shared(stages_.communities.is_enabled()
                      ? update_partition(old, *fitted_.graph,
                                         invert_remapping(remapping.new_index[side()], node_count()))
                      : Partition::whole(node_count()));
    return *this;
  }

  StageFitter& predict_links() {
    fitted_.linker.reset();
    fitted_.links = to_shared(
        stages_.links ? run_timed(execution_, "links", [&] { return run_link_predictor(*stages_.links); })
                      : make_empty_links(node_count()));
    return *this;
  }

  /// The incremental alternative to `predict_links`. Links from communities keep their partitions, and are
  /// recomputed for the changed nodes and for the neighbours of new ones.
  StageFitter& update_links(const Links& old, const IndexRemapping& remapping) {
    const CommunityLinkMethod* const method = stages_.community_link_method();
    const std::vector<Index>& new_index = remapping.new_index[side()];
    const std::vector<Index> old_index = invert_remapping(new_index, node_count());
    const auto new_count = static_cast<Index>(std::count(old_index.begin(), old_index.end(), no_index));
    if (!stages_.links || method == nullptr || new_count > node_count() / 4) return predict_links();
    const LinkOptions& options = stages_.links->options();

    const Graph& graph = get_truncated_graph();
    std::vector<Index> nodes = remapping.changed[side()];
    for (const Index node : remapping.changed[side()]) {
      if (old_index[node] == no_index) nodes.append_range(graph[node].indices);
    }

    const CommunityLinkProblem problem = make_link_problem(*method, options);
    // Nodes that have reached `only_below` lose their links.
    for (Index node = 0; node < node_count(); ++node) {
      if (!problem.receives_links(node)) nodes.push_back(node);
    }
    nodes = make_index_set(std::move(nodes));
    Links links{.weight_scale = old.weight_scale};
    for (const Partition& partition : old.partitions)
      links.partitions.push_back(update_partition(partition, graph, old_index));
    links.graph = remap_graph(old.graph, new_index, node_count(), execution_, nodes,
                              repredict_community_links(problem, links, nodes, execution_));
    fitted_.links = to_shared(std::move(links));
    return *this;
  }

  FittedStages take_result() { return std::move(fitted_); }

 private:
  // The union of directed rows of length n has a mean degree of at most 2n, so only hubs exceed 4n.
  static constexpr Index max_degree_factor = 4;

  Side side() const { return stages_.predictor.side; }
  Index node_count() const { return profiles_.ratings().count(side()); }

  /// The graph with each row truncated to its top `backbone` entries.
  const Graph& get_truncated_graph() {
    const bool has_short_rows = fitted_.index && fitted_.index->options().neighbours <= stages_.backbone;
    if (stages_.backbone == unlimited || has_short_rows) return *fitted_.graph;
    if (!truncated_graph_) truncated_graph_ = fitted_.graph->strongest(stages_.backbone, execution_);
    return *truncated_graph_;
  }

  /// `only_below` and the links' scale refer to the whole graph, not to its truncation.
  CommunityLinkProblem make_link_problem(const CommunityLinkMethod& method,
                                         const LinkOptions& options) const {
    return {method, options, profiles_.ratings(), side(), *fitted_.graph, stages_.backbone};
  }

  Links run_link_predictor(const LinkPredictor<AnyLinkScore>& predictor) {
    if (const CommunityLinkMethod* const method = stages_.community_link_method()) {
      return predict_community_links(make_link_problem(*method, predictor.options()), *fitted_.partition,
                                     execution_);
    }
    const Index row_limit =
        std::min(stages_.backbone, fitted_.index ? fitted_.index->options().neighbours : unlimited);
    const Index max_degree =
        row_limit < unlimited / max_degree_factor ? max_degree_factor * row_limit : unlimited;
    Graph backbone = link_backbone(get_truncated_graph(), *fitted_.partition, max_degree, execution_);
    truncated_graph_.reset();

    std::vector<Index> neighbour_counts(node_count());
    for (Index node = 0; node < node_count(); ++node) neighbour_counts[node] = (*fitted_.graph)[node].size();
    Links links =
        predictor.predict(backbone, *fitted_.partition, stages_.weighter,
                          make_exclusion_callback(predictor.options()), execution_, neighbour_counts);
    fitted_.linker.emplace(std::move(backbone), *fitted_.partition, links.cutoffs, predictor,
                           stages_.weighter, execution_);
    return links;
  }

  /// Excludes every pair that has a measured similarity, of either sign, whether or not the graph stores it.
  ExclusionCallback make_exclusion_callback(const LinkOptions& options) const {
    if (!fitted_.index) {
      return [known = to_shared(fitted_.graph->undirected(execution_))](unsigned, Index node,
                                                                        std::vector<Index>& excluded) {
        excluded.assign((*known)[node].indices.begin(), (*known)[node].indices.end());
      };
    }
    using Scratch = PerWorker<std::pair<SimilarityWorkspace, std::vector<Entry>>>;
    // A Fraction selects unordered pairs and calls back for one end only, so both directions must be listed.
    std::shared_ptr<const SparseRows> reversed;
    if (options.keep.is_fraction() && !fitted_.index->symmetric()) {
      reversed = to_shared(fitted_.graph->transposed(execution_));
    }
    return [index = *fitted_.index, reversed, scratch = std::make_shared<Scratch>(execution_)](
               unsigned worker, Index node, std::vector<Index>& excluded) {
      auto& [workspace, row] = scratch->get(worker);
      const Profile profile = index.profiles().get_profile(index.side(), node);
      index.row(profile, workspace, row);
      for (const Entry entry : row) excluded.push_back(entry.index);
      if (!reversed) return;
      index.incoming(profile, workspace, row);
      for (const Entry entry : row) excluded.push_back(entry.index);
      for (const Index source : (*reversed)[node].indices) excluded.push_back(source);
    };
  }

  const Stages& stages_;
  const Profiles& profiles_;
  const Execution& execution_;
  FittedStages fitted_;
  std::optional<Graph> truncated_graph_;
};

}  // namespace cfcomm::detail
