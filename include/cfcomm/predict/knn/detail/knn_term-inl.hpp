#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/predict/detail/rebindable_term.hpp>
#include <cfcomm/predict/knn/detail/graph_patch.hpp>
#include <cfcomm/predict/knn/detail/knn_aggregator.hpp>
#include <cfcomm/predict/knn/detail/knn_serialization.hpp>
#include <cfcomm/predict/knn/detail/knn_term.hpp>
#include <cfcomm/predict/knn/detail/neighbourhood.hpp>

namespace cfcomm::detail {

/// A row of summed gains for each community of the users of `training`, who precede any others in
/// `partition`; empty for a singleton. It has no rows unless there are several such communities.
inline SparseRows sum_community_gains(const Partition& partition, const Training& training,
                                      const Execution& execution) {
  constexpr std::size_t max_chunk_count = 256;
  const Index user_count = std::min(training.ratings().users(), partition.size());
  const Index item_count = training.ratings().items();
  const Index community_count =
      user_count > 0 ? 1 + std::ranges::max(partition.labels().first(user_count)) : 0;
  if (community_count < 2) return SparseRows();
  PerWorker<SparseAccumulator<float>> scratch(execution);
  const auto fill_row = [&](unsigned worker, Index community, std::vector<Entry>& row) {
    std::span<const Index> members = partition.members(community);
    members = {members.begin(), std::ranges::lower_bound(members, user_count)};
    if (members.size() < 2) return;
    SparseAccumulator<float>& sums = scratch.get(worker);
    sums.reset(item_count);
    for (const Index user : members) {
      for (const auto [item, gain] : training.gains(Side::user, user)) sums.get_or_insert(item) += gain;
    }
    for (const Index item : sums.get_indices()) row.push_back({item, sums[item]});
    sort_by_index(row);
  };
  const std::size_t grain = 1 + community_count / max_chunk_count;
  return build_rows(execution, {.count = community_count, .grain = grain}, item_count, fill_row);
}

class KnnTerm final : public GraphTerm,
                      public UpdatableTerm,
                      public SerializableTerm,
                      public RebindableTerm,
                      public PatchableTerm {
 public:
  KnnTerm(Stages stages, Training training, FittedStages fitted, const Execution& execution)
      : stages_(std::move(stages)),
        training_(std::move(training)),
        fitted_(std::move(fitted)),
        community_gains_(to_shared(side() == Side::user
                                       ? sum_community_gains(partition(), training_.snapshot(), execution)
                                       : SparseRows())) {}

  /// A patched version of `old`.
  KnnTerm(const KnnTerm& old, Training training, FittedStages fitted)
      : stages_(old.stages_),
        training_(std::move(training)),
        fitted_(std::move(fitted)),
        community_gains_(old.community_gains_) {}

  /// The last of `terms` from whose graph that of `stages` follows, or null. Elements may be null.
  static const KnnTerm* find_cached_term(const Stages& stages, const Training& training,
                                         std::span<const Term* const> terms) {
    const KnnTerm* cached = nullptr;
    for (const Term* const term : terms) {
      const auto* const knn = dynamic_cast<const KnnTerm*>(term);
      if (knn != nullptr && knn->contains_graph(stages, training)) cached = knn;
    }
    return cached;
  }

  const Stages& stages() const { return stages_; }
  const FittedStages& fitted() const { return fitted_; }
  bool is_lazy() const { return graph().size() != training_.ratings().count(side()); }

  std::string label() const override {
    if (stages_.predictor.options.links_only && stages_.links)
      return stages_.links->score().record().name + " links";
    return fmt::format("{} {}s", fitted_.index ? "similar" : "linked", name_of(side()));
  }
  std::string_view kind() const override { return knn_term_kind; }
  Side side() const override { return stages_.predictor.side; }
  const Graph& graph() const override { return *fitted_.graph; }
  const Partition& partition() const override { return *fitted_.partition; }
  const Links& links() const override { return *fitted_.links; }

  void score_items(const Profile& user, Workspace& workspace, std::vector<WeightedRow>& rows) const override {
    append_rows(Side::user, user, workspace, rows);
  }

  void score_users(const Profile& item, Workspace& workspace, std::vector<WeightedRow>& rows) const override {
    append_rows(Side::item, item, workspace, rows);
  }

  void estimate_ratings(const Profile& node, std::span<const Profile> targets,
                        std::span<Prediction> estimates, Workspace& workspace,
                        std::vector<NeighbourContribution>* contributions) const override {
    auto& [aggregator, neighbours] = workspace.scratch<Scratch>();
    const Row predicted = get_neighbourhood(node, workspace).get_neighbours(neighbours);
    aggregator.set_neighbours(training_.profiles(), side(), neighbours, predicted);
    const KNNPredictor& predictor = stages_.predictor;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      estimates[i] = aggregator.estimate_rating(predictor.rule, predictor.options, node, targets[i]);
    }
    if (contributions != nullptr) *contributions = aggregator.contributions();
  }

  Index get_community(const Profile& node, Workspace& workspace) const override {
    return get_neighbourhood(node, workspace).get_community();
  }

  Row get_community_gains(const Profile& node, Workspace& workspace) const override {
    const Index community = community_gains_->rows() > 0 ? get_community(node, workspace) : no_index;
    return community < community_gains_->rows() ? (*community_gains_)[community] : Row{};
  }

  void compute_similarities(const Profile& node, Workspace& workspace,
                            std::vector<Entry>& row) const override {
    get_neighbourhood(node, workspace).compute_positive_similarities(row);
  }

  void get_neighbours(const Profile& node, Workspace& workspace, std::vector<Entry>& row) const override {
    get_neighbourhood(node, workspace).get_neighbours(row);
  }

  std::vector<Index> find_common_neighbours(const Profile& node, Index target,
                                            Workspace& workspace) const override {
    return get_neighbourhood(node, workspace).find_common_neighbours(target);
  }

  std::shared_ptr<const Term> update(const TermUpdate& change, const Execution& execution) const override {
    require_stored_graph("update");
    const auto& [training, remapping, preceding_terms] = change;
    const Stages stages = remap_stages(change, execution);
    const KnnTerm* const cached = find_cached_term(stages, training, preceding_terms);
    StageFitter fitter(stages, training, execution);
    cached != nullptr ? fitter.reuse_graph(cached->fitted()) : fitter.update_graph_from(graph(), remapping);
    fitter.update_communities(partition(), remapping).update_links(links(), remapping);
    return std::make_shared<const KnnTerm>(stages, training, fitter.take_result(), execution);
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override {
    return fit_knn_term(remap_stages(change, execution), change.training, execution, change.preceding_terms);
  }

  // Two-hop links and `Among::everyone` need the current similarities of all pairs.
  bool is_patchable() const override {
    return !is_lazy() && !fitted_.linker && stages_.predictor.options.among != Among::everyone;
  }

  std::shared_ptr<const Term> patch(const Training& training, const BySide<std::vector<Index>>& changed,
                                    const Execution& execution) const override {
    return std::make_shared<const KnnTerm>(
        *this, training,
        patch_stages(stages_, fitted_, training_.ratings(), training.profiles(), changed[side()], execution));
  }

  std::shared_ptr<const Term> rebind(const Training& training) const override {
    return std::make_shared<const KnnTerm>(
        stages_, training,
        FittedStages{.graph = fitted_.graph, .partition = fitted_.partition, .links = fitted_.links},
        Execution{});
  }

  void prepare(const Execution& execution) const override {
    if (fitted_.index) fitted_.index->prepare(execution);
  }

  void save(Writer& writer) const override {
    require_stored_graph("save_model");
    write_stages(writer, stages_, fitted_);
  }

 private:
  struct Scratch {
    KnnAggregator aggregator;
    std::vector<Entry> neighbours;
  };

  void require_stored_graph(std::string_view operation) const {
    require(!is_lazy(), {.code = ErrorCode::unsupported},
            "{} needs the graph, which a lazy term does not store", operation);
  }

  Neighbourhood get_neighbourhood(const Profile& node, Workspace& workspace) const {
    return {stages_, fitted_, node, workspace};
  }

  void append_rows(Side query_side, const Profile& query, Workspace& workspace,
                   std::vector<WeightedRow>& rows) const {
    const KNNOptions& options = stages_.predictor.options;
    const KnnScorer scorer{training_, side(), options.normalisation,
                           stages_.community_link_method() != nullptr};
    if (query_side == side()) {
      const Neighbourhood neighbourhood = get_neighbourhood(query, workspace);
      scorer.append_gain_rows(options.links_only ? Row{} : neighbourhood.measured(),
                              neighbourhood.get_predicted_links(), rows);
    } else {
      require_stored_graph(query_side == Side::user ? "recommend" : "audience");
      scorer.append_similarity_rows(query, options.links_only ? nullptr : &graph(),
                                    links().graph.entries() > 0 ? &links().graph : nullptr, rows);
    }
  }

  /// `KnownLinks` are stored by index, so they are renumbered with their nodes.
  Stages remap_stages(const TermUpdate& change, const Execution& execution) const {
    Stages stages = stages_;
    if (!fitted_.index) {
      stages.graph = KnownLinks(remap_graph(graph(), change.remapping.new_index[side()],
                                            change.training.ratings().count(side()), execution));
    }
    return stages;
  }

  /// Whether the graph of `stages` for `training` is this term's, or a truncation of it.
  bool contains_graph(const Stages& stages, const Training& training) const {
    const auto* const similarity = stages.similarity();
    const auto* const own_similarity = stages_.similarity();
    if (similarity == nullptr || own_similarity == nullptr || stages.predictor.side != side() || is_lazy())
      return false;
    SimilarityOptions truncated = own_similarity->options();
    truncated.neighbours = std::min(truncated.neighbours, similarity->options().neighbours);
    return training_.shares_data_with(training) && similarity->options() == truncated &&
           similarity->measure().record().same_as(own_similarity->measure().record());
  }

  Stages stages_;
  Training training_;
  FittedStages fitted_;
  std::shared_ptr<const SparseRows> community_gains_;
};

inline bool have_same_community_stage(const Stages& a, const Stages& b) {
  return a.backbone == b.backbone && a.communities.record().same_as(b.communities.record());
}

inline bool have_same_link_stages(const Stages& a, const Stages& b) {
  return a.links && b.links && a.links->options() == b.links->options() &&
         a.links->score().record().same_as(b.links->score().record()) &&
         a.weighter.rule().record().same_as(b.weighter.rule().record());
}

CFCOMM_INLINE std::shared_ptr<const Term> fit_knn_term(const Stages& stages, const Training& training,
                                                       const Execution& execution,
                                                       std::span<const Term* const> previous,
                                                       bool caches_index) {
  const KnnTerm* const cached = KnnTerm::find_cached_term(stages, training, previous);
  const bool reuse_graph =
      cached != nullptr && cached->stages().similarity()->options() == stages.similarity()->options();
  const bool reuse_communities = reuse_graph && have_same_community_stage(stages, cached->stages());
  const bool reuse_links = reuse_communities && have_same_link_stages(stages, cached->stages());
  StageFitter fitter(stages, training, execution, reuse_graph ? cached->fitted() : FittedStages{});
  cached != nullptr ? fitter.reuse_graph(cached->fitted()) : fitter.build_graph();
  fitter.limit_index_size(caches_index ? max_cache_share * get_memory_budget(execution) : 0);
  if (!reuse_communities) fitter.detect_communities();
  if (!reuse_links) fitter.predict_links();
  return std::make_shared<const KnnTerm>(stages, training, fitter.take_result(), execution);
}

CFCOMM_INLINE std::shared_ptr<const Term> fit_lazy_knn_term(const Stages& stages, const Training& training,
                                                            const Execution& execution) {
  require(stages.similarity() != nullptr, {.code = ErrorCode::unsupported},
          "fit_lazy_term needs a SimilarityGraph as the first stage, got KnownLinks");
  return std::make_shared<const KnnTerm>(
      stages, training, StageFitter(stages, training, execution).build_index().take_result(), execution);
}

CFCOMM_INLINE std::shared_ptr<const Term> load_knn_term(Reader& reader, const Training& training,
                                                        const StageRegistries& registries,
                                                        const Execution& execution) {
  const auto [stages, fitted] = read_stages(reader, training.ratings(), registries);
  return std::make_shared<const KnnTerm>(
      stages, training,
      StageFitter(stages, training.snapshot(), execution, fitted).build_index().take_result(), execution);
}

}  // namespace cfcomm::detail
