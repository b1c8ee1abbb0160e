#pragma once

#include <concepts>
#include <span>
#include <utility>

#include <cfcomm/similarity/similarity_index.hpp>

namespace cfcomm {

/// The pipeline stage that builds the k-nearest-neighbour graph of the users or of the items.
///
/// Each row of the graph holds the `neighbours` largest positive similarities of one node, sorted by index.
/// Ties go to the lower index, and there are no self-loops. A build takes O(Σ |column|²) time and
/// O(ratings + nodes × neighbours) memory. similarity_index.hpp describes the algorithm.
/// @tparam M The similarity measure.
template <Measure M = similarity::Pearson>
class SimilarityGraph {
 public:
  /// Stores the measure and the options.
  /// @throws OptionError if an option or a parameter of `measure` is outside its range.
  explicit SimilarityGraph(M measure, const SimilarityOptions& options = {})
      : measure_(std::move(measure)), options_(options) {
    options_.check();
    if constexpr (requires { measure_.check(); }) measure_.check();
  }

  /// Uses the measure's default parameters.
  /// @throws OptionError if an option is outside its range.
  explicit SimilarityGraph(const SimilarityOptions& options) : SimilarityGraph(M{}, options) {}

  /// Uses the measure's default parameters and the default options.
  SimilarityGraph() = default;

  /// Converts `graph` to its type-erased form.
  template <Measure Other>
    requires std::same_as<M, AnyMeasure>
  SimilarityGraph(const SimilarityGraph<Other>& graph)
      : measure_(graph.measure()), options_(graph.options()) {}

  /// Returns the similarity measure.
  const M& measure() const { return measure_; }
  /// Returns the validated options.
  const SimilarityOptions& options() const { return options_; }

  /// Builds the graph.
  /// @param profiles The training ratings with their biases.
  /// @param side Whether the nodes are the users or the items.
  /// @param execution The resource limits and callbacks.
  /// @return A directed graph with one node per user or item.
  /// @throws Error as `SimilarityIndex::build` does.
  Graph build(const Profiles& profiles, Side side = Side::user, const Execution& execution = {}) const {
    return index(profiles, side, execution).build(execution);
  }

  /// Builds the graph of `ratings`, after fitting biases with default options if the measure reads them.
  Graph build(const RatingMatrix& ratings, Side side = Side::user, const Execution& execution = {}) const {
    const AnyMeasure measure = measure_;
    if (measure.has_identity_transform())
      return build(Profiles::make_without_statistics(ratings), side, execution);
    const BiasOptions biases = measure.reads_biases() ? BiasOptions{} : BiasOptions{.rounds = 0};
    return build(Profiles(ratings, biases, execution), side, execution);
  }

  /// Builds only the graph's rows with the indices `rows`, in that order.
  /// @throws Error as `SimilarityIndex::build_rows` does.
  SparseRows build_rows(const Profiles& profiles, Side side, std::span<const Index> rows,
                        const Execution& execution = {}) const {
    return index(profiles, side, execution).build_rows(rows, execution);
  }

  /// Returns an index that computes rows on demand, in O(1).
  SimilarityIndex index(const Profiles& profiles, Side side = Side::user,
                        const Execution& execution = {}) const {
    return {profiles, side, measure_, options_, execution};
  }

 private:
  M measure_{};
  SimilarityOptions options_;
};

}  // namespace cfcomm
