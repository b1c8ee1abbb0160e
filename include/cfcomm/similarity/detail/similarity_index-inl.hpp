#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/lazy.hpp>
#include <cfcomm/similarity/detail/gram_builder.hpp>
#include <cfcomm/similarity/detail/top_k_rows.hpp>
#include <cfcomm/similarity/similarity_index.hpp>

namespace cfcomm {

/// The definition of the search, and its lazily built inverted index.
class SimilarityIndex::State : public detail::SimilarityTask {
 public:
  explicit State(detail::SimilarityTask task) : SimilarityTask(std::move(task)) {}

  const detail::InvertedIndex& get_index(const Execution& execution) const {
    return index_.get([&] { return detail::InvertedIndex(*this, execution); });
  }

  /// The same for a single query, without the cost of constructing an `Execution`.
  const detail::InvertedIndex& get_index() const {
    return index_.get([&] { return detail::InvertedIndex(*this, {.threads = 1}); });
  }

 private:
  detail::Lazy<detail::InvertedIndex> index_;
};

CFCOMM_INLINE SimilarityIndex::SimilarityIndex(const Profiles& profiles, Side side, AnyMeasure measure,
                                               const SimilarityOptions& options, const Execution& execution)
    : state_(std::make_shared<State>(detail::SimilarityTask{profiles, side, std::move(measure), options,
                                                            detail::get_vector_bytes(execution)})) {
  options.check();
}

CFCOMM_INLINE void SimilarityIndex::prepare(const Execution& execution) const {
  state_->get_index(execution);
}

CFCOMM_INLINE Index SimilarityIndex::size() const { return state_->size(); }
CFCOMM_INLINE Side SimilarityIndex::side() const { return state_->side; }
CFCOMM_INLINE const Profiles& SimilarityIndex::profiles() const { return state_->profiles; }
CFCOMM_INLINE const AnyMeasure& SimilarityIndex::measure() const { return state_->measure; }
CFCOMM_INLINE const SimilarityOptions& SimilarityIndex::options() const { return state_->options; }

CFCOMM_INLINE bool SimilarityIndex::symmetric() const {
  return measure().symmetric() && !state_->get_index().is_truncated();
}

CFCOMM_INLINE void SimilarityIndex::row(const Profile& profile, SimilarityWorkspace& workspace,
                                        std::vector<Entry>& out) const {
  const detail::InvertedIndex& index = state_->get_index();
  auto& kernel = workspace.storage_.scratch<detail::SimilarityKernel>();
  kernel.write_nonzero(index, kernel.accumulate_profile(index, profile), detail::Direction::outgoing, out);
}

CFCOMM_INLINE void SimilarityIndex::incoming(const Profile& profile, SimilarityWorkspace& workspace,
                                             std::vector<Entry>& out) const {
  const detail::InvertedIndex& index = state_->get_index();
  auto& kernel = workspace.storage_.scratch<detail::SimilarityKernel>();
  kernel.write_nonzero(index, kernel.accumulate_profile(index, profile), detail::Direction::incoming, out);
}

CFCOMM_INLINE std::span<const float> SimilarityIndex::incoming_from(std::span<const Index> rows,
                                                                    const Profile& profile,
                                                                    SimilarityWorkspace& workspace) const {
  const detail::InvertedIndex& index = state_->get_index();
  index.require_valid_rows(rows);
  return workspace.storage_.scratch<detail::SimilarityKernel>().compute_incoming(index, profile, rows);
}

CFCOMM_INLINE void SimilarityIndex::best(const Profile& profile, SimilarityWorkspace& workspace,
                                         std::vector<Entry>& out) const {
  workspace.storage_.scratch<detail::SimilarityKernel>().find_neighbours(state_->get_index(), profile,
                                                                         detail::Direction::outgoing, out);
}

CFCOMM_INLINE void SimilarityIndex::best_incoming(const Profile& profile, SimilarityWorkspace& workspace,
                                                  std::vector<Entry>& out) const {
  workspace.storage_.scratch<detail::SimilarityKernel>().find_neighbours(state_->get_index(), profile,
                                                                         detail::Direction::incoming, out);
}

CFCOMM_INLINE void SimilarityIndex::for_each_row(std::span<const Index> rows, const Execution& execution,
                                                 RowCallback callback) const {
  const detail::InvertedIndex& index = state_->get_index(execution);
  detail::stream_rows(index, index.postings, rows, detail::RowMode::outgoing, execution, callback);
}

CFCOMM_INLINE void SimilarityIndex::for_each_incoming(std::span<const Index> rows, const Execution& execution,
                                                      RowCallback callback) const {
  const detail::InvertedIndex& index = state_->get_index(execution);
  detail::stream_rows(index, index.postings, rows, detail::RowMode::incoming, execution, callback);
}

CFCOMM_INLINE Graph SimilarityIndex::build(const Execution& execution) const {
  std::optional<SparseRows> rows = detail::GramBuilder::try_build_graph(*state_, execution);
  return Graph(rows ? std::move(*rows) : build_range(0, size(), execution));
}

CFCOMM_INLINE SparseRows SimilarityIndex::build_rows(std::span<const Index> rows,
                                                     const Execution& execution) const {
  return detail::TopKRowBuilder(state_->get_index(execution), execution).build_rows(rows);
}

CFCOMM_INLINE SparseRows SimilarityIndex::build_range(Index begin, Index end,
                                                      const Execution& execution) const {
  detail::require(begin <= end && end <= size(),
                  "similarity: a row range must satisfy begin <= end <= {}, got begin = {} and end = {}",
                  size(), begin, end);
  const std::span<const Index> all_rows = state_->get_index(execution).identity_indices;
  return build_rows(all_rows.subspan(begin, end - begin), execution);
}

CFCOMM_INLINE std::vector<double> SimilarityIndex::work(const Execution& execution) const {
  return detail::TopKRowBuilder(state_->get_index(execution), execution).estimate_row_costs();
}

}  // namespace cfcomm
