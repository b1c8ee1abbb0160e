#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/experiment/detail/candidate_table.hpp>
#include <cfcomm/experiment/detail/experiment_plan.hpp>
#include <cfcomm/experiment/detail/user_evaluator.hpp>
#include <cfcomm/experiment/options.hpp>
#include <cfcomm/experiment/results.hpp>
#include <cfcomm/similarity/measures.hpp>
#include <cfcomm/similarity/similarity_index.hpp>

namespace cfcomm::detail {

/// The test ratings of each training user, followed by one row for all unknown users. An unknown item has the
/// index `no_index`.
using TestRatingsByUser = std::vector<std::vector<Entry>>;

/// The experiment on one split.
class ExperimentRun {
 public:
  ExperimentRun(const RatingMatrix& train, TestRatingsByUser test_ratings, const ExperimentOptions& options,
                const Execution& execution)
      : options_(options),
        execution_(execution),
        test_ratings_(std::move(test_ratings)),
        profiles_(train, BiasOptions{}, execution),
        index_(profiles_, Side::user, similarity::Pearson{}, {.neighbours = unlimited}, execution),
        graph_(run_timed(execution, "similarity", [&] { return index_.build(execution); })),
        partition_(options.partition
                       ? *options.partition
                       : run_timed(execution, "communities",
                                   [&] { return Louvain(options.louvain).detect(graph_, execution); })),
        empty_counter_(train, execution),
        plan_(options),
        workers_(execution) {}

  Experiment run() && {
    Experiment result{.modularity = modularity(graph_, partition_, options_.louvain.resolution),
                      .communities = partition_.communities()};
    for (Index community = 0; community < partition_.communities(); ++community) {
      if (partition_.members(community).size() > 1) ++result.communities_of_several;
    }
    const CandidateTable table =
        run_timed(execution_, "links", [&] { return find_candidates_and_cutoffs(); });
    result.rows = run_timed(execution_, "predict", [&] { return make_rows(evaluate_users(table)); });
    return result;
  }

 private:
  using Kind = LinkSeries::Kind;

  static constexpr std::size_t min_users_per_chunk = 16;
  static constexpr std::size_t target_chunk_count = 1024;  // each chunk stores the sums of all steps

  struct WorkerState {
    explicit WorkerState(const ExperimentRun& run)
        : evaluator(run.profiles_, run.options_.damping, run.empty_counter_),
          counters(run.plan_.step_count, run.empty_counter_) {}
    UserEvaluator evaluator;
    std::vector<ReachCounter> counters;  // by step
    SimilarityWorkspace workspace;
    std::vector<Entry> similarities;
    std::vector<CandidateTable::Candidate> candidates;
    std::vector<SeriesLink> links;
  };

  /// Excludes the pairs that have a measured similarity of either sign.
  ExclusionCallback make_exclusion_callback() {
    return [this](unsigned worker, Index user, std::vector<Index>& excluded) {
      WorkerState& state = workers_.get(worker, *this);
      index_.row(profiles_.get_profile(Side::user, user), state.workspace, state.similarities);
      for (const Entry entry : state.similarities) excluded.push_back(entry.index);
    };
  }

  CandidateTable find_candidates_and_cutoffs() {
    CandidateStream stream(graph_, partition_, {.exclude = make_exclusion_callback()}, execution_);
    CandidateTable table(stream, plan_.scores, plan_.weights, execution_);
    for (LinkSeries& series : plan_.series) {
      if (series.kind == Kind::top_candidates)
        series.cutoffs = table.find_cutoffs(partition_, series.columns, options_.percents, execution_);
      if (series.predictor) {
        series.links =
            series.predictor->predict(profiles_.ratings(), Side::user, graph_, partition_, execution_).graph;
      }
    }
    return table;
  }

  /// Appends the links of `user` in `series` to `state.links`.
  void collect_links(const LinkSeries& series, Index user, const CandidateTable& table,
                     TwoHopEnumerator& enumerator, WorkerState& state) const {
    if (series.kind == Kind::no_links) return;
    if (series.kind == Kind::community_links) {
      for (const auto [target, weight] : series.links[user]) state.links.push_back({target, weight, 0});
      return;
    }
    if (series.kind == Kind::all_two_hop_links) {
      plan_.weights[series.columns.weight](enumerator);
      for (const Link& link : enumerator.candidates()) state.links.push_back({link.to, link.weight, 0});
      return;
    }
    const std::size_t cutoff_count = series.cutoffs.size() / partition_.communities();
    const auto cutoffs = std::span(series.cutoffs).subspan(partition_[user] * cutoff_count, cutoff_count);
    for (const CandidateTable::Candidate candidate : state.candidates) {
      const LinkSortKey key = table.get_sort_key(user, candidate, series.columns);
      auto step = static_cast<Index>(cutoff_count);
      while (step > 0 && passes_cutoff(key, cutoffs[step - 1], LinkOrder::score)) --step;
      if (step < series.step_count) state.links.push_back({candidate.target, key.weight, step});
    }
  }

  /// Returns the sums of each step. They are reduced in chunk order, so the thread count changes no bit.
  std::vector<LinkErrorSums> evaluate_users(const CandidateTable& table) {
    const Partition one_community = Partition::whole(graph_.size());
    CandidateStream two_hop_stream(
        graph_, one_community, {.is_undirected = false, .exclude = make_exclusion_callback()}, execution_);
    const Loop loop{"predict", test_ratings_.size(),
                    std::max(min_users_per_chunk, test_ratings_.size() / target_chunk_count)};
    std::vector<LinkErrorSums> totals(plan_.step_count);
    std::vector<std::vector<LinkErrorSums>> sums_by_chunk(loop.count / loop.grain + 1, totals);
    parallel_for(execution_, loop, [&](Chunk chunk) {
      WorkerState& state = workers_.get(chunk.worker, *this);
      const std::span<LinkErrorSums> sums = sums_by_chunk[chunk.begin / loop.grain];
      for (auto user = static_cast<Index>(chunk.begin); user < chunk.end; ++user) {
        const bool is_known = user < graph_.size();
        TwoHopEnumerator* const enumerator =
            is_known ? &two_hop_stream.find_candidates(chunk.worker, user) : nullptr;
        if (is_known) table.get_candidates(user, state.candidates);
        state.evaluator.set_user(is_known ? user : no_index, is_known ? graph_[user] : Row{},
                                 test_ratings_[user]);
        for (const LinkSeries& series : plan_.series) {
          state.links.clear();
          if (is_known) collect_links(series, user, table, *enumerator, state);
          state.evaluator.evaluate_series(
              state.links, std::span(state.counters).subspan(series.first_step, series.step_count),
              sums.subspan(series.first_step, series.step_count));
        }
      }
    });
    for (const std::vector<LinkErrorSums>& sums : sums_by_chunk) {
      for (std::size_t step = 0; step < totals.size(); ++step) totals[step] += sums[step];
    }
    return totals;
  }

  std::vector<ExperimentRow> make_rows(const std::vector<LinkErrorSums>& sums) {
    const RatingMatrix& train = profiles_.ratings();
    const Offset train_count = train.rated(Side::user).entries();
    std::vector<ExperimentRow> rows;
    for (const ExperimentPlan::RowDefinition& row : plan_.rows) {
      ReachCounter counter = empty_counter_;
      workers_.for_each([&](const WorkerState& state) { counter += state.counters[row.step]; });
      const Reach reach = counter.total();
      const RuleErrorSums& errors = row.is_damped ? sums[row.step].damped : sums[row.step].mean;
      const auto hit_count = static_cast<double>(errors.predicted.pair_count);
      rows.push_back(
          {.method = row.method,
           .percent = row.percent,
           .links = sums[row.step].endpoint_count / (row.is_directed ? 1 : 2),
           .predictions = reach.pairs,
           .rmse = errors.predicted.compute_rmse(),
           .coverage = divide_or_nan(reach.items, train.items()),
           .sparsity_decay = divide_or_nan(static_cast<double>(train_count), train_count + reach.pairs),
           .recall = divide_or_nan(hit_count, errors.all.pair_count),
           .precision = divide_or_nan(hit_count, reach.pairs),
           .test_pairs = errors.predicted.pair_count,
           .baseline_pairs_rmse = errors.baseline.compute_rmse(),
           .all_pairs_rmse = errors.all.compute_rmse()});
    }
    return rows;
  }

  const ExperimentOptions& options_;
  const Execution& execution_;
  TestRatingsByUser test_ratings_;
  Profiles profiles_;
  SimilarityIndex index_;
  Graph graph_;
  Partition partition_;
  ReachCounter empty_counter_;
  ExperimentPlan plan_;
  PerWorker<WorkerState> workers_;
};

}  // namespace cfcomm::detail
