// experiment: the paper's table of results.
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/experiment/experiment.hpp>

#include "commands.hpp"
#include "input_flags.hpp"
#include "model_flags.hpp"
#include "notices.hpp"
#include "table.hpp"
#include "user_sample.hpp"

namespace cfcomm::cli {
namespace {

/// Evaluates the default model as a row of the paper's table.
ExperimentRow evaluate_default_model(const Context& context, const Split<TextRatings>& split) {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  const TextModel model = make_preset_fitter(Preset::standard, context)(split.train);
  const Metrics metrics = evaluate(model, split.test, {.ranking = false}, context.execution());
  Offset link_count = 0;
  for (const auto& [term, weight] : model.engine().rating_terms()) {
    if (const auto* const graph_term = dynamic_cast<const GraphTerm*>(term))
      link_count += graph_term->links().graph.entries();
  }
  const auto rating_count = static_cast<double>(split.train.matrix().rated(Side::user).entries());
  const double decay = metrics.sparsity_decay.value_or(1);
  return {.method = "default",
          .links = link_count,
          .predictions = static_cast<Offset>(std::round(rating_count * (1 / decay - 1))),
          .rmse = metrics.reached_rmse.value_or(undefined),
          .coverage = metrics.reach_coverage.value_or(undefined),
          .sparsity_decay = decay,
          .recall = metrics.reach_recall.value_or(undefined),
          .precision = metrics.reach_precision.value_or(undefined),
          .test_pairs = metrics.reached_ratings,
          .baseline_pairs_rmse = undefined,
          .all_pairs_rmse = metrics.rmse.value_or(undefined)};
}

Partition load_partition(const Context& context, const std::string& path, const TextIds& users) {
  const Labels labels = load_labels(context, path, "community");
  check_id_spelling(labels.ids, users.ids(), "--partition: the users of the ratings");
  std::vector<std::string_view> communities;
  for (const std::string& user : users.ids()) {
    if (communities.emplace_back(labels.find(user)).empty()) {
      throw Error(fmt::format("user \"{}\" has no community", user),
                  {.code = ErrorCode::id_mismatch, .path = path});
    }
  }
  return Partition(communities);
}

class ExperimentCommand {
 public:
  explicit ExperimentCommand(Flags& flags) : input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file [generated ratings]");
    flags.add_input_file("--test", test_path_, "Train on all RATINGS and test on these");
    flags.add_option("--test-share", "20%", store_in(holdout_options_.test_share, parse_fraction),
                     "Test fraction, without --test");
    flags.add_option("--repeats", "N", store_in(repeat_count_, parse_count),
                     "Mean and deviation over N holdouts [1]");
    flags.add_option("--users", "N|all", store_in(sample_size_, parse_limit),
                     "Size of the sample of users [as many as take minutes]");
    flags.add_input_file("--partition", partition_path_, "Community of each user, instead of Louvain");
    flags.add_option("--damping", "X", store_in(options_.damping), "Damping of the two damped rows [30]");
    flags.add_repeatable_option(
        "--links", "NAME",
        [this](std::string_view name) { options_.more_scores.push_back(builtin_link_scores()[name]); },
        "Add rows for co-membership, local-ridge or resource-allocation");
  }

  void run(const Context& context) {
    validate_flags(context.flags());
    holdout_options_.seed = context.get_seed();
    options_.louvain.seed = context.get_seed(options_.louvain.seed);
    const TextRatings all =
        ratings_path_.empty() ? generate_ratings(context) : input_.load_ratings(context, ratings_path_);
    if (!sample_size_) sample_size_ = estimate_max_user_count(all.matrix(), budget, context.execution());
    const Index user_count = *sample_size_;
    const TextRatings ratings = select_user_sample(all, all.users(), user_count);
    if (ratings.users().size() < all.users().size()) {
      print_notice("the table is for a sample of {} of the {} users, with {} ratings; --users sets its size",
                   ratings.users().size(), all.users().size(), ratings.size());
    }
    if (!partition_path_.empty())
      options_.partition = load_partition(context, partition_path_, ratings.users());

    const auto [mean, deviation] =
        spread_of(test_path_.empty() ? run_on_holdouts(context, ratings)
                                     : run_on_test_file(context, ratings, all, user_count));
    print_table(mean, deviation);
    report_modularity(mean.modularity, mean.communities, mean.communities_of_several);
  }

 private:
  static constexpr ExperimentBudget budget{.path_count = 1e11, .pair_count = 4e8};

  void validate_flags(const Flags& flags) const {
    options_.check();
    if (!test_path_.empty())
      flags.reject_flags({"--repeats", "--test-share"}, "with --test, which fixes the split");
    if (!ratings_path_.empty()) return;
    constexpr std::string_view condition = "without RATINGS";
    flags.reject_flags({"--test", "--partition", "--implicit"}, condition);
    flags.reject_section(InputFlags::layout_section, condition);
    flags.reject_section(InputFlags::value_section, condition);
  }

  static TextRatings generate_ratings(const Context& context) {
    const TextRatings ratings = generate({.seed = context.get_seed(), .times = false}, context.execution());
    print_notice("{} generated ratings by {} users of {} items; name a file to use your own", ratings.size(),
                 ratings.users().size(), ratings.items().size());
    return ratings;
  }

  std::vector<Experiment> run_on_test_file(const Context& context, const TextRatings& train,
                                           const TextRatings& all, Index user_count) const {
    const TextRatings test =
        select_user_sample(input_.load_matching_ratings(context, test_path_, all), all.users(), user_count);
    Experiment result = run_experiment(train, test, options_, context.execution());
    result.rows.push_back(evaluate_default_model(context, {train, test}));
    return {std::move(result)};
  }

  std::vector<Experiment> run_on_holdouts(const Context& context, const TextRatings& ratings) const {
    std::vector<Experiment> runs =
        repeat_experiment(ratings, repeat_count_, holdout_options_, options_, context.execution());
    HoldoutOptions options = holdout_options_;
    for (Experiment& result : runs) {
      result.rows.push_back(evaluate_default_model(context, holdout(ratings, options)));
      ++options.seed;
    }
    return runs;
  }

  void print_table(const Experiment& mean, const Experiment& deviation) const {
    std::vector<std::string_view> column_names{"method",
                                               "percent",
                                               "links",
                                               "predictions",
                                               "rmse",
                                               "coverage",
                                               "sparsity_decay",
                                               "recall",
                                               "precision",
                                               "test_pairs",
                                               "baseline_pairs_rmse",
                                               "all_pairs_rmse"};
    if (repeat_count_ > 1)
      column_names.insert(column_names.end(), {"rmse_sd", "sparsity_decay_sd", "all_pairs_rmse_sd"});
    Table table(column_names);
    for (std::size_t i = 0; i < mean.rows.size(); ++i) {
      const ExperimentRow& row = mean.rows[i];
      table.add_cells(row.method, row.percent, row.links, row.predictions, row.rmse, row.coverage,
                      row.sparsity_decay, row.recall, row.precision, row.test_pairs, row.baseline_pairs_rmse,
                      row.all_pairs_rmse);
      const ExperimentRow& spread = deviation.rows[i];
      if (repeat_count_ > 1) table.add_cells(spread.rmse, spread.sparsity_decay, spread.all_pairs_rmse);
    }
    table.flush();
  }

  InputFlags input_;
  std::string ratings_path_;
  std::string test_path_;
  std::string partition_path_;
  HoldoutOptions holdout_options_;
  Index repeat_count_ = 1;
  std::optional<Index> sample_size_;
  ExperimentOptions options_;
};

}  // namespace

Command make_experiment_command() {
  return make_command<ExperimentCommand>("experiment", "Run the paper's experiment");
}

}  // namespace cfcomm::cli
