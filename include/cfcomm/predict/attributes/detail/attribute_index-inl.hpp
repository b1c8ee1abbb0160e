#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/predict/attributes/detail/attribute_index.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE AttributeIndex::AttributeIndex(const Training& training, const AttributeOptions& options)
    : table_(training.attributes(options.side)), exponent_(static_cast<float>(options.similarity_exponent)) {
  const std::span<const Summary> summaries = training.profiles().summaries(options.side);
  for (Index node = 0; node < table_.node_count(); ++node) {
    if (table_.get_attributes(node).empty()) continue;
    nodes_.push_back(node);
    rated_count_ += Index{summaries[node].seen > 0};
  }
  std::stable_sort(nodes_.begin(), nodes_.end(),
                   [&](Index a, Index b) { return summaries[a].seen > summaries[b].seen; });

  for (Index attribute = 0; attribute < table_.names().size(); ++attribute) {
    double weight =
        std::log(static_cast<double>(nodes_.size() + 1) / table_.by_attribute()[attribute].size());
    const std::string_view kind = get_attribute_kind(table_.names()[attribute]);
    for (const KindWeight& kind_weight : options.kind_weights)
      weight *= kind_weight.kind == kind ? kind_weight.weight : 1;
    squares_.push_back(static_cast<float>(weight * weight));
  }

  constexpr double head_size = 20;  // the neighbours that weigh about equally
  for (Index position = 0; position < options.neighbours; ++position)
    position_factors_.push_back(
        static_cast<float>(std::pow(1 + position / head_size, -options.rank_exponent)));

  SparseRows by_rank(table_.names().size());
  by_rank.reserve(table_.entry_count());
  std::vector<Entry> row;
  for (const Index node : nodes_) {
    row.assign(table_.by_node()[node].begin(), table_.by_node()[node].end());
    by_rank.append(row);
    inverse_norms_.push_back(compute_inverse_norm(table_.get_attributes(node)));
  }
  postings_ = by_rank.transposed();
}

CFCOMM_INLINE float AttributeIndex::compute_inverse_norm(std::span<const Index> attributes) const {
  float sum = 0;
  for (const Index attribute : attributes) sum += squares_[attribute];
  return 1 / std::sqrt(sum);
}

// Leaves in `row` the ranks below `rank_limit` with their similarities: at least the best `count`.
CFCOMM_INLINE void AttributeIndex::search(std::span<const Index> attributes, Index self, Index rank_limit,
                                          Index count, Index posting_limit, Workspace& workspace,
                                          std::vector<Entry>& row) const {
  auto& [sums, query_squares, truncator] = workspace.scratch<Scratch>();
  sums.reset(postings_.columns());
  bool is_truncated = false;
  for (const Index attribute : attributes) {
    std::span<const Index> ranks = postings_[attribute].indices;
    ranks = {ranks.begin(), std::lower_bound(ranks.begin(), ranks.end(), rank_limit)};
    is_truncated = is_truncated || ranks.size() > posting_limit;
    const float square = squares_[attribute];
    for (const Index rank : ranks.first(std::min<std::size_t>(ranks.size(), posting_limit)))
      sums.get_or_insert(rank) += square;
  }

  row.clear();
  for (const Index rank : sums.get_indices()) {
    if (nodes_[rank] != self) row.push_back({rank, sums[rank] * inverse_norms_[rank]});
  }
  if (is_truncated) {
    constexpr std::size_t min_candidate_count = 100;
    truncator.truncate(row, min_candidate_count + std::size_t{2} * count);
    query_squares.reset(postings_.rows());
    for (const Index attribute : attributes) query_squares.get_or_insert(attribute) = squares_[attribute];
    for (auto& [rank, similarity] : row) {
      similarity = 0;
      for (const Index attribute : table_.get_attributes(nodes_[rank]))
        similarity += query_squares[attribute];
      similarity *= inverse_norms_[rank];
    }
  }
  truncator.truncate(row, count);
  const float inverse_norm = compute_inverse_norm(attributes);
  for (Entry& entry : row) entry.value = std::min(entry.value * inverse_norm, 1.0F);
}

CFCOMM_INLINE void AttributeIndex::find_neighbours(std::span<const Index> attributes, Index self, Index count,
                                                   Workspace& workspace, std::vector<Entry>& row) const {
  search(attributes, self, rated_count_, count, min_posting_limit + 2 * count, workspace, row);
  sort_by_value(row);
  for (std::size_t i = 0; i < row.size(); ++i) {
    const float power = exponent_ == 1 ? row[i].value : std::pow(row[i].value, exponent_);
    row[i] = {nodes_[row[i].index],
              std::max(power * position_factors_[i], std::numeric_limits<float>::min())};
  }
  sort_by_index(row);
}

CFCOMM_INLINE void AttributeIndex::find_similar(std::span<const Index> attributes, Workspace& workspace,
                                                std::vector<Entry>& row) const {
  search(attributes, no_index, unlimited, unlimited, 4 * min_posting_limit, workspace, row);
  for (Entry& entry : row) entry.index = nodes_[entry.index];
}

CFCOMM_INLINE std::vector<Entry> AttributeIndex::find_shared(std::span<const Index> attributes,
                                                             Index node) const {
  std::vector<Entry> shared;
  float sum = 0;
  for (const Index attribute : table_.get_attributes(node)) {
    if (!std::binary_search(attributes.begin(), attributes.end(), attribute)) continue;
    shared.push_back({attribute, squares_[attribute]});
    sum += squares_[attribute];
  }
  for (Entry& entry : shared) entry.value /= sum;
  return shared;
}

}  // namespace cfcomm::detail
