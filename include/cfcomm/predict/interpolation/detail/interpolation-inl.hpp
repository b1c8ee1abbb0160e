#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/detail/remap.hpp>
#include <cfcomm/predict/detail/target_grouped_term.hpp>
#include <cfcomm/predict/interpolation/detail/interpolator.hpp>
#include <cfcomm/predict/interpolation/detail/query_index.hpp>
#include <cfcomm/predict/interpolation/interpolation.hpp>
#include <cfcomm/predict/rating_rule.hpp>

namespace cfcomm {
namespace detail {

/// Stores one weight α per rating, and computes a node's row of the kernel for each query.
class InterpolationTerm final : public TargetGroupedTerm, public UpdatableTerm, public SerializableTerm {
 public:
  /// Returns the weights to reuse for a target with the given residuals, or an empty span to solve for them.
  using WeightCache = FunctionRef<std::span<const float>(Index target, Row residuals)>;

  /// All weights are 0.
  InterpolationTerm(const Training& training, Side side, const InterpolationOptions& options,
                    const Execution& execution)
      : options_(options),
        kernel_(training.profiles(), side, options.kernel, execution),
        weights_(target_rows().entries()) {}

  static std::shared_ptr<const Term> fit(const Training& training, Side side,
                                         const InterpolationOptions& options, const Execution& execution,
                                         std::optional<WeightCache> cache = std::nullopt) {
    options.check();
    constexpr double bytes_per_rating = 3 * sizeof(Entry);
    constexpr Offset ratings_per_chunk = 512;
    const double scratch_bytes =
        static_cast<double>(execution.workers()) * training.ratings().count(other(side)) * sizeof(Lanes);
    const auto rating_count = static_cast<double>(training.ratings().rated(side).entries());
    require_memory(execution, bytes_per_rating * rating_count + scratch_bytes, "the interpolation weights",
                   "fit fewer ratings");
    auto term = std::make_shared<InterpolationTerm>(training, side, options, execution);
    const SparseRows& rows = term->target_rows();
    PerWorker<Interpolator> solvers(execution);
    const Loop loop{"interpolation", rows.rows(), compute_rows_per_chunk(rows, ratings_per_chunk)};
    parallel_for(execution, loop, [&](Chunk chunk) {
      for (auto target = static_cast<Index>(chunk.begin); target < chunk.end; ++target) {
        execution.check_stop();
        const auto weights = std::span(term->weights_).subspan(rows.offsets()[target], rows[target].size());
        const auto cached = cache ? (*cache)(target, rows[target]) : std::span<const float>();
        if (cached.empty()) {
          solvers.get(chunk.worker).solve(term->kernel_, options, target, rows[target], weights);
        } else {
          std::copy(cached.begin(), cached.end(), weights.begin());
        }
      }
    });
    return term;
  }

  static std::shared_ptr<const Term> load(Reader& reader, const Training& training,
                                          const Execution& execution) {
    const Side side = reader.read_enum(Side::item);
    InterpolationOptions options;
    reader.read_numbers(options.ridge, options.passes, options.kernel.residual_share,
                        options.kernel.shrinkage, options.kernel.max_profile);
    options.check();
    auto term = std::make_shared<InterpolationTerm>(training, side, options, execution);
    term->weights_ = reader.read_array<float>(term->weights_.size());
    return term;
  }

  void save(Writer& writer) const override {
    writer.write_numbers(side(), options_.ridge, options_.passes, options_.kernel.residual_share,
                         options_.kernel.shrinkage, options_.kernel.max_profile);
    writer.write_array(weights_);
  }

  std::string label() const override { return fmt::format("{} interpolation", name_of(side())); }
  std::string_view kind() const override { return Interpolation::kind; }
  Side side() const override { return kernel_.side(); }

  void score_items(const Profile& /*user*/, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& /*rows*/) const override {}
  void score_users(const Profile& /*item*/, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& /*rows*/) const override {}

  void estimate_ratings(const Profile& node, std::span<const Profile> targets,
                        std::span<Prediction> estimates, Workspace& workspace,
                        std::vector<NeighbourContribution>* contributions) const override {
    auto& scratch = workspace.scratch<Scratch>();
    const Row residuals = kernel_.get_residuals(side(), node, scratch.node_residuals, scratch.entries);
    const Lanes scale = kernel_.compute_scale(residuals);
    scratch.dot_products.reset(kernel_.size());
    for (const auto [column, residual] : residuals) {
      scratch.dot_products.add(target_rows()[column], scale * Lanes{residual, 1});
    }
    if (contributions != nullptr) contributions->clear();

    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Profile& target = targets[i];
      Prediction& estimate = estimates[i] = get_baseline(node, target);
      if (residuals.empty()) continue;
      const Row raters =
          kernel_.get_residuals(other(side()), target, scratch.target_residuals, scratch.entries);
      const std::span<const float> weights = get_weights(target.index, raters, scratch);
      const Lanes own_column = get_own_column({residuals, scale}, target.index);
      for (Index position = 0; position < raters.size(); ++position) {
        const Index neighbour = raters.indices[position];
        const float similarity =
            compute_similarity(scratch.dot_products[neighbour], own_column, raters[position]);
        if (similarity == 0 || neighbour == node.index) continue;
        const double amount = add_contribution(estimate, similarity, weights[position]);
        if (contributions == nullptr) continue;
        contributions->push_back(
            {neighbour, similarity, target.rated.find(neighbour).value_or(unrated), false, amount});
      }
    }
  }

  /// Grouping by node visits every two-hop path of each node, and every rater of each pair's target. Grouping
  /// by target visits every two-hop path of each target, and only those of a node that end at a rater.
  bool should_group_by_target(std::span<const BySide<Index>> pairs) const override {
    constexpr double target_step_cost = 2;  // in steps of the grouping by node
    const Side target_side = other(side());
    // Below this, the tables of path counts would cost more than they could save.
    constexpr std::size_t max_rows_per_pair = 1024;
    if (pairs.size() * max_rows_per_pair < std::size_t{kernel_.size()} + target_rows().rows()) return false;

    BySide<std::vector<Offset>> path_counts{std::vector<Offset>(kernel_.residuals(Side::user).rows()),
                                            std::vector<Offset>(kernel_.residuals(Side::item).rows())};
    BySide<double> step_counts{0, 0};
    const auto get_path_count = [&](Side row_side, Index row) {
      Offset& count = path_counts[row_side][row];
      if (count == 0) {
        const SparseRows& columns = kernel_.residuals(other(row_side));
        for (const Index column : kernel_.residuals(row_side)[row].indices) count += columns[column].size();
        step_counts[row_side] += static_cast<double>(count);
      }
      return static_cast<double>(count);
    };
    const auto entry_count = static_cast<double>(std::max<Offset>(weights_.size(), 1));
    for (const BySide<Index>& pair : pairs) {
      if (pair.user == no_index || pair.item == no_index) continue;
      const Index node = pair[side()];
      const Index target = pair[target_side];
      // The expected number of paths from the node to a rater, in a random graph with the same degrees.
      const double shared_count =
          get_path_count(side(), node) * get_path_count(target_side, target) / entry_count;
      step_counts[side()] += target_rows()[target].size();
      step_counts[target_side] += shared_count + kernel_.residuals(side())[node].size();
    }
    return target_step_cost * step_counts[target_side] < step_counts[side()];
  }

  void estimate_target_ratings(const Profile& target, std::span<const Profile> nodes,
                               std::span<Prediction> estimates, Workspace& workspace) const override {
    constexpr Offset max_posting_count = 1U << 17U;  // bounds the index at about 2 MB
    for (std::size_t i = 0; i < nodes.size(); ++i) estimates[i] = get_baseline(nodes[i], target);
    if (target.index == no_index) return;
    auto& scratch = workspace.scratch<TargetScratch>();
    while (!nodes.empty()) {
      scratch.queries.clear();
      for (Offset posting_count = 0;
           scratch.queries.size() < nodes.size() && posting_count < max_posting_count;) {
        const Index node = nodes[scratch.queries.size()].index;
        scratch.queries.push_back(
            node == no_index ? Query{} : Query{kernel_.residuals(side())[node], kernel_.scale(node)});
        const Row residuals = scratch.queries.back().residuals;
        __builtin_prefetch(residuals.indices.data());
        __builtin_prefetch(residuals.values.data());
        posting_count += residuals.size();
      }
      add_rater_contributions(target.index, nodes, estimates, scratch);
      nodes = nodes.subspan(scratch.queries.size());
      estimates = estimates.subspan(scratch.queries.size());
    }
  }

  /// Rebuilds the kernel, and solves again only for the targets whose entries changed.
  std::shared_ptr<const Term> update(const TermUpdate& change, const Execution& execution) const override {
    const auto& [training, remapping, preceding_terms] = change;
    const Side target_side = other(side());
    std::vector<Index> old_index =
        invert_remapping(remapping.new_index[target_side], training.ratings().count(target_side));
    for (const Index target : remapping.changed[target_side]) old_index[target] = no_index;

    const auto find_old_weights = [&](Index target, Row residuals) -> std::span<const float> {
      const Index old_target = old_index[target];
      if (old_target == no_index) return {};
      // `max_profile` can truncate an unchanged profile differently.
      const std::span<const Index> old_nodes = target_rows()[old_target].indices;
      const bool has_same_nodes = std::equal(
          old_nodes.begin(), old_nodes.end(), residuals.indices.begin(), residuals.indices.end(),
          [&](Index old_node, Index node) { return remapping.new_index[side()][old_node] == node; });
      return has_same_nodes ? get_stored_weights(old_target) : std::span<const float>();
    };
    return fit(training, side(), options_, execution, WeightCache(find_old_weights));
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override {
    return fit(change.training, side(), options_, execution);
  }

 private:
  using Query = QueryIndex::Query;

  struct TargetScratch {
    std::vector<Query> queries;
    std::vector<Lanes> own_columns;
    QueryIndex index;
  };

  struct Scratch {
    ProfileSum dot_products;
    Interpolator solver;
    OwnedRow node_residuals;
    OwnedRow target_residuals;
    std::vector<Entry> entries;
    std::vector<float> weights;
  };

  const SparseRows& target_rows() const { return kernel_.residuals(other(kernel_.side())); }

  std::span<const float> get_stored_weights(Index target) const {
    return std::span(weights_).subspan(target_rows().offsets()[target], target_rows()[target].size());
  }

  Prediction get_baseline(const Profile& node, const Profile& target) const {
    const Anchor anchor = rule::Baseline{}.anchor(node.summary, target.summary, kernel_.profiles().mean());
    return {anchor.centre, 0, anchor.basis};
  }

  /// If the node rated the target, its dot products include the target's column, which the fit excludes.
  static Lanes get_own_column(const Query& node, Index target) {
    const std::optional<float> residual = node.residuals.find(target);
    return residual ? node.scale * Lanes{*residual, 1} : Lanes{};
  }

  float compute_similarity(Lanes dot_product, Lanes own_column, Entry rater) const {
    return sum_lanes((dot_product - own_column * Lanes{rater.value, 1}) * kernel_.scale(rater.index));
  }

  /// Returns the amount added.
  double add_contribution(Prediction& estimate, float similarity, float weight) const {
    const double amount = kernel_.residual_rms() * similarity * weight;
#ifdef __clang__
    estimate.rating += amount;
#else
    // GCC would fuse the product into the sum only for the caller that ignores `amount`.
    estimate.rating += __builtin_assoc_barrier(amount);
#endif
    ++estimate.support;
    estimate.basis = Basis::neighbours;
    return amount;
  }

  /// For the nodes of `scratch.queries`. Every sum has the addends of `estimate_ratings`, in the same order.
  void add_rater_contributions(Index target, std::span<const Profile> nodes, std::span<Prediction> estimates,
                               TargetScratch& scratch) const {
    const Row raters = target_rows()[target];
    scratch.own_columns.clear();
    for (const Query& query : scratch.queries) scratch.own_columns.push_back(get_own_column(query, target));
    scratch.index.assign(scratch.queries, target_rows().rows());
    const std::span<const float> weights = get_stored_weights(target);
    for (Index position = 0; position < raters.size(); ++position) {
      kernel_.prefetch_profiles(raters.indices.subspan(position));
      const Entry rater = raters[position];
      const SparseAccumulator<Lanes>& dot_products =
          scratch.index.multiply(kernel_.residuals(side())[rater.index]);
      for (const Index i : dot_products.get_indices()) {
        const float similarity = compute_similarity(dot_products[i], scratch.own_columns[i], rater);
        if (similarity != 0 && rater.index != nodes[i].index)
          add_contribution(estimates[i], similarity, weights[position]);
      }
    }
  }

  /// Solves for the weights of a fold-in target.
  std::span<const float> get_weights(Index target, Row residuals, Scratch& scratch) const {
    if (target != no_index) return get_stored_weights(target);
    scratch.weights.resize(residuals.size());
    scratch.solver.solve(kernel_, options_, no_index, residuals, scratch.weights);
    return scratch.weights;
  }

  InterpolationOptions options_;
  ProfileKernel kernel_;
  std::vector<float> weights_;  // one per entry of target_rows()
};

}  // namespace detail

CFCOMM_INLINE std::shared_ptr<const Term> Interpolation::fit_term(const Training& training,
                                                                  const Execution& execution) const {
  return detail::run_timed(execution, "interpolation", [&] {
    return detail::InterpolationTerm::fit(training, side, options, execution);
  });
}

CFCOMM_INLINE MemoryEstimate Interpolation::estimate_memory(const RatingMatrix& ratings) const {
  const detail::MatrixShape shape(ratings, side);
  // The residuals by both sides, and a weight each.
  return {.retained = 20 * shape.entries + 20 * shape.rows + 8 * shape.columns,
          .temporary = 4 * shape.entries,
          .per_thread = 12 * std::max(shape.rows, shape.columns)};
}

CFCOMM_INLINE std::shared_ptr<const Term> Interpolation::load_term(Reader& reader, const Training& training,
                                                                   const Execution& execution) {
  return detail::InterpolationTerm::load(reader, training, execution);
}

}  // namespace cfcomm
