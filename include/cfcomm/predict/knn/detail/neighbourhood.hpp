#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/predict/detail/patchable_term.hpp>
#include <cfcomm/predict/knn/detail/fitted_stages.hpp>

namespace cfcomm::detail {

/// The neighbours of one node: looked up if the graph stores its row, and otherwise computed by running the
/// same stages for that node. Returned rows are valid until the workspace is used for another node.
class Neighbourhood {
 public:
  Neighbourhood(const Stages& stages, const FittedStages& fitted, const Profile& node, Workspace& workspace)
      : stages_(stages), fitted_(fitted), node_(node), scratch_(workspace.scratch<Scratch>()) {
    if (is_stored()) {
      measured_ = (*fitted.graph)[node.index];
    } else if (fitted.index && !node.seen.empty()) {
      fitted.index->best(get_query(*fitted.index), scratch_.similarity, scratch_.entries);
      scratch_.measured.assign(scratch_.entries);
      measured_ = scratch_.measured.view();
    }
  }

  Row measured() const { return measured_; }

  Index get_community() const {
    return is_stored() ? (*fitted_.partition)[node_.index]
                       : assign_community(measured_, *fitted_.partition, scratch_.communities);
  }

  Row get_predicted_links() const {
    if (is_stored()) return fitted_.links->graph[node_.index];
    if (stages_.community_link_method() != nullptr) return average_neighbours_links();
    const auto& linker = fitted_.linker;
    if (!linker || measured_.empty() || measured_.size() >= linker->options().only_below) return {};
    compute_signed_similarities(scratch_.entries);
    scratch_.excluded.clear();
    for (const Entry entry : scratch_.entries) scratch_.excluded.push_back(entry.index);
    scratch_.predicted.assign({});
    for (const Link& link : linker->predict_links_for(no_index, get_backbone_row(*linker), get_community(),
                                                      scratch_.excluded, scratch_.links)) {
      scratch_.predicted.push_back({link.to, link.weight});
    }
    return scratch_.predicted.view();
  }

  void compute_positive_similarities(std::vector<Entry>& row) const {
    compute_signed_similarities(row);
    keep_positive(row);
  }

  /// Sets `row` to the neighbours for rating estimates, and returns those that have only a predicted link. A
  /// neighbour that has both a similarity and a link occurs twice.
  Row get_neighbours(std::vector<Entry>& row) const {
    const Row links = get_predicted_links();
    row.clear();
    if (const KNNOptions& options = stages_.predictor.options; !options.links_only) {
      options.among == Among::everyone ? compute_signed_similarities(row)
                                       : row.assign(measured_.begin(), measured_.end());
    }
    const Row unmeasured = stages_.community_link_method() != nullptr ? remove_measured(links, row) : links;
    for (const Entry entry : links) row.push_back(entry);
    keep_positive(row);
    return unmeasured;
  }

  std::vector<Index> find_common_neighbours(Index target) const {
    std::vector<Index> common;
    if (const auto& linker = fitted_.linker) {
      for (const Path& path : linker->paths(node_.index, get_backbone_row(*linker), target, scratch_.links)) {
        common.push_back(path.via.index);
      }
    }
    return common;
  }

 private:
  struct Scratch {
    SimilarityWorkspace similarity;
    LinkWorkspace links;
    CommunityWorkspace communities;
    SparseAccumulator<float> link_sums;
    std::vector<Entry> entries;
    std::vector<Index> excluded;
    OwnedRow measured;
    OwnedRow backbone;
    OwnedRow predicted;
    OwnedRow unmeasured;
  };

  static void keep_positive(std::vector<Entry>& row) {
    std::size_t count = 0;
    for (const Entry entry : row) {
      row[count] = entry;
      count +=
          static_cast<std::size_t>(entry.value > 0);  // branchless: half of all correlations are negative
    }
    row.resize(count);
  }

  bool is_stored() const { return node_.index < fitted_.graph->size(); }

  Profile get_query(const SimilarityIndex& index) const {
    return clip_profile(node_, index.profiles().ratings().count(other(index.side())));
  }

  void compute_signed_similarities(std::vector<Entry>& row) const {
    row.clear();
    if (!fitted_.index) {
      for (const Entry entry : measured_) row.push_back(entry);
    } else if (!node_.seen.empty()) {
      fitted_.index->row(get_query(*fitted_.index), scratch_.similarity, row);
      if (fitted_.index->size() == fitted_.graph->size()) return;
      for (const Entry edge : measured_) {  // only the graph knows the nodes that patches have added
        if (edge.index >= fitted_.index->size()) row.push_back(edge);
      }
    }
  }

  /// Those of `links` whose targets have no positive entry in `similarities`.
  Row remove_measured(Row links, const std::vector<Entry>& similarities) const {
    if (links.empty() || similarities.empty()) return links;
    SparseAccumulator<float>& measured = scratch_.link_sums;
    measured.reset(fitted_.graph->size());
    for (const auto [neighbour, similarity] : similarities) measured.get_or_insert(neighbour) = similarity;
    scratch_.unmeasured.assign({});
    for (const Entry link : links) {
      if (measured[link.index] <= 0) scratch_.unmeasured.push_back(link);
    }
    return scratch_.unmeasured.view();
  }

  /// The links of a node that is in no partition: the mean of its neighbours' links, weighted by similarity
  /// and truncated to the longest of them.
  Row average_neighbours_links() const {
    const Graph& links = fitted_.links->graph;  // has no nodes in a lazy term
    if (links.size() == 0 || !stages_.links || measured_.size() >= stages_.links->options().only_below) {
      return {};
    }
    SparseAccumulator<float>& sums = scratch_.link_sums;
    sums.reset(links.size());
    Index count = 0;
    float similarity_sum = 0;
    for (const auto [neighbour, similarity] : measured_) {
      count = std::max(count, links[neighbour].size());
      similarity_sum += similarity;
      for (const auto [target, weight] : links[neighbour]) sums.get_or_insert(target) += similarity * weight;
    }
    std::vector<Entry>& entries = scratch_.entries;
    entries.clear();
    for (const Index target : sums.get_indices()) entries.push_back({target, std::abs(sums[target])});
    keep_top_k(entries, count);
    sort_by_index(entries);
    for (Entry& entry : entries) entry.value = sums[entry.index] / similarity_sum;
    scratch_.predicted.assign(entries);
    return scratch_.predicted.view();
  }

  Row get_backbone_row(const Linker& linker) const {
    if (is_stored()) return linker.backbone()[node_.index];
    scratch_.entries.clear();
    for (const Entry entry : measured_) scratch_.entries.push_back(entry);
    keep_top_k(scratch_.entries, stages_.backbone);
    sort_by_index(scratch_.entries);
    scratch_.backbone.assign(scratch_.entries);
    return scratch_.backbone.view();
  }

  const Stages& stages_;
  const FittedStages& fitted_;
  const Profile& node_;
  Scratch& scratch_;
  Row measured_;
};

}  // namespace cfcomm::detail
