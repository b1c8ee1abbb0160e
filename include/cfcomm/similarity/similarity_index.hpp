#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/graph.hpp>
#include <cfcomm/core/workspace.hpp>
#include <cfcomm/similarity/any_measure.hpp>
#include <cfcomm/similarity/options.hpp>

// Top-k similarity search is a sparse matrix product A Aᵀ, computed row by row and truncated to k entries
// per row. The files named below are in detail/.
//
// 1. Indexing (inverted_index.hpp). The measure transforms every entry once. Rows are ranked by decreasing
//    length, and each column gets a posting list of (rank, value). Popular columns are also stored densely,
//    in cache-sized panels, as 16-bit integers if the values allow (dense_columns.hpp).
// 2. Accumulation. A cost model (query_row.hpp) selects one of two kernels per query row. The sparse kernel
//    (sparse_sums.hpp) scatters the posting lists of its columns into an accumulator. The dense kernel
//    (dense_sums.hpp, panel_kernels.hpp) processes the popular columns with SIMD, in batches of queries, and
//    scatters only the rest. Both give bit-identical sums.
// 3. Selection (similarity_kernel.hpp). The measure turns the sums into similarities, the options shrink
//    and filter them, and `TopKSelector` keeps the largest. If the measure has a neighbour factor, a graph
//    build first removes most candidates by a cheaper key (candidate_pruner.hpp).
//
// A whole graph (top_k_rows.hpp) searches identical rows once (duplicate_rows.hpp). If most pairs have a
// common column, it computes only one triangle of the product (triangular_builder.hpp).
//
// The kernels are templates over `Needs` and the vector width only. A measure enters through one virtual
// call per row (row_measure.hpp), so a new measure compiles no new kernel.

namespace cfcomm {

/// Scratch memory for the queries of any number of `SimilarityIndex` objects. It is not thread-safe. Once it
/// has grown to fit an index, queries allocate no more.
class SimilarityWorkspace {
 public:
  /// Constructs an empty workspace, without allocating.
  SimilarityWorkspace() = default;
  /// Constructs an empty workspace: scratch memory is not copied.
  SimilarityWorkspace(const SimilarityWorkspace&) {}
  /// Takes the scratch memory of another workspace.
  SimilarityWorkspace(SimilarityWorkspace&&) = default;
  /// Does nothing: scratch memory is not copied.
  SimilarityWorkspace& operator=(const SimilarityWorkspace&) { return *this; }
  /// Takes the scratch memory of another workspace.
  SimilarityWorkspace& operator=(SimilarityWorkspace&&) = default;

 private:
  friend class SimilarityIndex;
  Workspace storage_;
};

/// An inverted index that computes similarities on demand, in O(ratings) memory. Its rows are the users or
/// the items of the training set; a query is a `Profile` of one of them, or a fold-in profile.
///
/// It is immutable and thread-safe, and copies share their memory. A query takes time proportional to the
/// total length of its columns. It throws `Error` if a column is out of range, or if the transformed values
/// of a row are not finite or have a norm of 3e18 or more.
class SimilarityIndex {
 public:
  /// A non-owning reference to a callable that receives the worker's number, a position in the list of
  /// requested rows, and that row's similarities.
  using RowCallback =
      detail::FunctionRef<void(unsigned worker, std::size_t position, std::span<const Entry>)>;

  /// Constructs an index in O(1); the posting lists are built by `prepare` or by the first query.
  /// @param profiles The training ratings with their biases.
  /// @param side Whether the rows are the users or the items.
  /// @param measure The similarity measure.
  /// @param options The top-k size, shrinkage and limits.
  /// @param execution Only `vector_bits` is used; it applies to all later calls.
  /// @throws OptionError if an option is outside its range.
  SimilarityIndex(const Profiles& profiles, Side side, AnyMeasure measure,
                  const SimilarityOptions& options = {}, const Execution& execution = {});

  /// Builds the posting lists in O(ratings), unless they exist. Without this call, every query that starts
  /// before the first one has built them builds its own.
  void prepare(const Execution& execution = {}) const;

  /// Returns the number of rows.
  Index size() const;
  /// Returns whether the rows are the users or the items.
  Side side() const;
  /// Returns the training data.
  const Profiles& profiles() const;
  /// Returns the similarity measure.
  const AnyMeasure& measure() const;
  /// Returns the validated options.
  const SimilarityOptions& options() const;
  /// Returns whether `incoming` always equals `row`: the measure is symmetric, and no column is truncated.
  bool symmetric() const;

  /// Computes every nonzero sim(profile, row).
  /// @param profile The query. If it is a row of the index, that row is left out of the result.
  /// @param workspace The calling thread's scratch memory.
  /// @param out Receives the similarities, in unspecified order.
  void row(const Profile& profile, SimilarityWorkspace& workspace, std::vector<Entry>& out) const;

  /// Computes every nonzero sim(row, profile). The parameters are those of `row`.
  void incoming(const Profile& profile, SimilarityWorkspace& workspace, std::vector<Entry>& out) const;

  /// Computes sim(row, profile) for each of `rows`, regardless of `column_limit`, in O(their entries).
  /// @return One similarity per row, valid until the next use of `workspace`.
  /// @throws Error if a row is not below `size()`.
  std::span<const float> incoming_from(std::span<const Index> rows, const Profile& profile,
                                       SimilarityWorkspace& workspace) const;

  /// Replaces `out` with the `neighbours` largest positive similarities of `profile`, sorted by index. For a
  /// row of the index, that is its row of the graph.
  void best(const Profile& profile, SimilarityWorkspace& workspace, std::vector<Entry>& out) const;

  /// As `best`, for the largest sim(row, profile).
  void best_incoming(const Profile& profile, SimilarityWorkspace& workspace, std::vector<Entry>& out) const;

  /// Passes the result of `row` for each of `rows` to `callback`, concurrently and in unspecified order. It
  /// is faster than separate calls, because a batch of rows shares its reads of the popular columns.
  /// @throws Error if a row is not below `size()`.
  void for_each_row(std::span<const Index> rows, const Execution& execution, RowCallback callback) const;

  /// As `for_each_row`, with the results of `incoming`.
  void for_each_incoming(std::span<const Index> rows, const Execution& execution, RowCallback callback) const;

  /// Returns the graph whose rows are the results of `best`.
  /// @throws Error with `ErrorCode::memory_limit` if its estimated size exceeds `execution.memory_limit`.
  Graph build(const Execution& execution = {}) const;

  /// Returns the graph's rows with the indices `rows`, in that order.
  /// @throws Error if a row is not below `size()`, or as `build` does.
  SparseRows build_rows(std::span<const Index> rows, const Execution& execution = {}) const;

  /// Returns the graph's rows [begin, end). `SparseRows::join` of consecutive ranges is identical to `build`.
  /// @throws Error unless `begin <= end <= size()`, or as `build` does.
  SparseRows build_range(Index begin, Index end, const Execution& execution = {}) const;

  /// Returns a positive estimate of the relative cost of building each row, for load balancing.
  std::vector<double> work(const Execution& execution = {}) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/similarity/detail/similarity_index-inl.hpp>
#endif
