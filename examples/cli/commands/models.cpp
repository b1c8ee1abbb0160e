// fit, update and tune: commands that write a model file.
#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/tune.hpp>

#include "attribute_flags.hpp"
#include "commands.hpp"
#include "id_checks.hpp"
#include "input_flags.hpp"
#include "model_flags.hpp"
#include "output_file.hpp"
#include "table.hpp"

namespace cfcomm::cli {
namespace {

class FitCommand {
 public:
  explicit FitCommand(Flags& flags) : model_flags_(flags, LastStage::all), input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file");
    flags.add_option("-o,--output", "FILE", store_in(output_path_), "Model file to write");
    flags.mark_required("RATINGS");
    flags.mark_required("--output");
  }

  void run(const Context& context) const {
    const Fitter fit_model = model_flags_.make_fitter(context);
    context.validate_output_path(output_path_);
    save_model_file(context, fit_model(input_.load_ratings(context, ratings_path_)), output_path_);
  }

 private:
  ModelFlags model_flags_;
  InputFlags input_;
  std::string ratings_path_;
  std::string output_path_;
};

class UpdateCommand {
 public:
  explicit UpdateCommand(Flags& flags) : input_(flags) {
    input_.add_pair_columns_flag(flags);
    flags.begin_section("Options");
    flags.add_input_file("--model", model_path_, "Model file to update");
    flags.add_option("-o,--output", "FILE", store_in(output_path_), "Model file to write; may equal --model");
    flags.mark_required("--model");
    flags.mark_required("--output");
    flags.begin_section(changes_section);
    flags.add_input_file("--add", additions_path_, "New or changed ratings");
    flags.add_input_file("--remove", removals_path_, "(user, item) pairs to remove");
    add_attribute_flags(flags, attribute_files_, "which replace those of the same ids");
    flags.add_id_list("--erase-user", changes_.erase_users, "Erase all data of this user");
    flags.add_id_list("--erase-item", changes_.erase_items, "Erase all data of this item");
  }

  void run(const Context& context) {
    validate_flags(context.flags());
    context.validate_output_path(output_path_, model_path_);
    const FileLock lock(output_path_, make_save_options(output_path_));  // prevents a lost update
    const TextModel model = load_model_file(context, model_path_);
    const TextRatings training = get_training_ratings(model);
    if (!additions_path_.empty())
      changes_.add = input_.load_matching_ratings(context, additions_path_, training, /*allow_empty=*/true);
    if (!removals_path_.empty()) changes_.remove = input_.load_pairs(context, removals_path_, training);
    changes_.item_attributes = attribute_files_.item.load_matching(context, model.engine());
    changes_.user_attributes = attribute_files_.user.load_matching(context, model.engine());
    check_argument_ids("--erase-user", changes_.erase_users, model.users());
    check_argument_ids("--erase-item", changes_.erase_items, model.items());
    report_unknown_pairs(training);
    const TextModel updated = update(model, changes_, context.execution());
    report_scale_change(model.engine().ratings(), updated.engine().ratings());
    save_model_file(context, updated, output_path_);
  }

 private:
  static constexpr std::string_view changes_section = "Changes (applied in this order)";

  void validate_flags(const Flags& flags) const {
    if (flags.find_first_given(changes_section).empty()) {
      throw_usage_error(
          "give at least one of --add, --remove, --item-attributes, --user-attributes, --erase-user and "
          "--erase-item");
    }
    if (removals_path_.empty()) flags.reject_flags({"--pair-columns"}, "without --remove");
    if (additions_path_.empty()) flags.reject_section(InputFlags::value_section, "without --add");
    if (additions_path_.empty() && removals_path_.empty())
      flags.reject_section(InputFlags::layout_section, "without --add or --remove");
  }

  static void report_scale_change(const RatingMatrix& before, const RatingMatrix& after) {
    if (after.feedback() == Feedback::clicks || after.scale() == before.scale()) return;
    const auto format_scale = [](const Scale& scale) {
      return fmt::format("{}..{}:{}", scale.low, scale.high, scale.step);
    };
    print_notice("the scale changes from {} to {}; fit with --scale to declare a fixed one",
                 format_scale(before.scale()), format_scale(after.scale()));
  }

  void report_unknown_pairs(const TextRatings& training) const {
    const auto unknown_count =
        std::count_if(changes_.remove.begin(), changes_.remove.end(), [&](const auto& pair) {
          return !training.find(pair.first, pair.second) && !changes_.add.find(pair.first, pair.second);
        });
    if (unknown_count > 0)
      print_notice("--remove: {} of {} pairs unknown", unknown_count, changes_.remove.size());
  }

  InputFlags input_;
  std::string model_path_;
  std::string output_path_;
  std::string additions_path_;
  std::string removals_path_;
  BySide<AttributeFile> attribute_files_;
  Changes<std::string, std::string> changes_{.compact =
                                                 true};  // a patch saves nothing between a load and a save
};

class TuneCommand {
 public:
  explicit TuneCommand(Flags& flags) : input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file");
    flags.add_option("-o,--output", "FILE", store_in(output_path_),
                     "Fit the best pipeline to all ratings and save it");
    add_choice<Objective>(flags, "--objective", options_.objective,
                          {{"rmse", Objective::rmse}, {"ndcg", Objective::ndcg}}, "Metric to optimize");
    flags.add_option("--trials", "N|all", store_in(options_.trials, parse_limit),
                     "Maximum number of pipelines to evaluate [60]");
    flags.add_option("--seconds", "X", store_in(options_.seconds), "Time budget; no trial starts after it");
    flags.add_option("--test-share", "20%", store_in(options_.validation_share, parse_fraction),
                     "Fraction held out for validation");
    flags.add_option("-n", "N", store_in(options_.k, parse_count), "List length, for ndcg [10]");
    flags.add_option("--liked", "X", store_in(options_.liked), "Minimum relevant rating, for ndcg");
    flags.mark_required("RATINGS");
  }

  void run(const Context& context) {
    const Flags& flags = context.flags();
    options_.seed = context.get_seed();
    if (options_.seconds && !flags.is_given("--trials")) options_.trials = unlimited;
    options_.check();
    if (flags.is_given("--output")) context.validate_output_path(output_path_);
    const TextRatings ratings = input_.load_ratings(context, ratings_path_);
    if (options_.objective != Objective::ndcg && ratings.matrix().feedback() == Feedback::ratings) {
      flags.reject_flags({"-n", "--liked"}, "without --objective ndcg");
    }
    const Tuning tuning = tune(ratings, options_, context.execution());
    if (!output_path_.empty())
      save_model_file(context, tuning.best.fit(ratings, context.execution()), output_path_);
    print_trials(tuning);
  }

 private:
  static void print_trials(const Tuning& tuning) {
    std::vector<std::string_view> column_names{"trial", name_of(tuning.objective)};
    column_names.insert(column_names.end(), tuning.dimensions.begin(), tuning.dimensions.end());
    std::vector<std::size_t> order(tuning.trials.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    const double sign = tuning.objective == Objective::rmse ? 1 : -1;
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(sign * tuning.trials[a].score, a) < std::pair(sign * tuning.trials[b].score, b);
    });
    Table table(column_names);
    for (const std::size_t trial : order) {
      table.add_cells(trial + 1, tuning.trials[trial].score);
      for (const std::string& choice : tuning.trials[trial].choices) table.add_cells(choice);
    }
    table.flush();
  }

  InputFlags input_;
  std::string ratings_path_;
  std::string output_path_;
  TuneOptions options_;
};

}  // namespace

Command make_fit_command() { return make_command<FitCommand>("fit", "Fit a model and save it"); }

Command make_update_command() {
  return make_command<UpdateCommand>("update", "Add, remove or erase data in a saved model");
}

Command make_tune_command() {
  return make_command<TuneCommand>("tune", "Search the hyperparameters of a single pipeline");
}

}  // namespace cfcomm::cli
