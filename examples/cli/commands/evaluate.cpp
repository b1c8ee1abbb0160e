// evaluate: the metrics of one model or file of lists, or a paired comparison of two.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/cross_validation.hpp>

#include "commands.hpp"
#include "input_flags.hpp"
#include "list_flags.hpp"
#include "model_flags.hpp"
#include "split_flags.hpp"
#include "table.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

using BaselineKind = baselines::Baseline::Kind;
/// The value of `--against`.
using Reference = std::variant<Preset, BaselineKind>;

Choices<Reference> get_reference_choices() {
  const Choices<Preset> presets = get_preset_choices();
  Choices<Reference> choices(presets.begin(), presets.end());
  choices.insert(choices.end(), {{"popular", BaselineKind::popular},
                                 {"trending", BaselineKind::trending},
                                 {"history", BaselineKind::history}});
  return choices;
}

class EvaluateCommand {
 public:
  explicit EvaluateCommand(Flags& flags)
      : split_flags_(flags), model_flags_(flags, LastStage::all), input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file; 5-fold cross-validation by default");
    flags.add_input_file("--test", test_path_, "Train on all RATINGS and test on these");
    flags.add_input_file("--model", model_path_, "Evaluate this saved model instead of fitting one");
    flags.add_input_file("--recommendations", lists_path_, "Evaluate these lists instead of a model's");
    add_choice(flags, "--against", reference_, get_reference_choices(), "Compare with");
    flags.add_input_file("--against-recommendations", reference_lists_path_, "Compare with these lists");
    add_choice<MetricFamily>(flags, "--only", only_family_,
                             {{"rating", MetricFamily::rating},
                              {"ranking", MetricFamily::ranking},
                              {"reach", MetricFamily::reach}},
                             "Compute one metric family");
    flags.add_option("-n", "N", store_in(options_.k, parse_count), "List length [10]");
    flags.add_option("--liked", "X", store_in(options_.liked),
                     "Minimum relevant rating [top quarter of the scale]");
    flags.add_option("--popularity-penalty", "X",
                     store_in(options_.popularity_penalty, parse_popularity_penalty),
                     "Popularity exponent, from 0 to 2 [0]");
    flags.add_switch("--include-seen", options_.include_seen, "Let training items be listed and be relevant");
    flags.add_option("--diversity", "X", store_in(options_.diversity, parse_diversity),
                     "Weight of dissimilarity within a list, from 0 to 1 [0]");
    flags.add_switch("--only-new-items", options_.only_new_items,
                     "Rank only the items without a training entry");
    flags.add_switch("--cold-start", options_.cold_start, "Accept a test set of only unknown users or items");
    flags.add_switch("--by-history", by_history_, "Add metrics by the user's number of training entries");
    flags.add_switch("--spread", print_deviation_, "Add the standard deviation over the folds or windows");
  }

  void run(const Context& context) {
    resolve_flags(context.flags());
    if (!lists_path_.empty()) lists_ = load_recommendations(context, lists_path_);
    if (!reference_lists_path_.empty())
      reference_lists_ = load_recommendations(context, reference_lists_path_);
    if (!model_path_.empty()) {
      const TextModel model = load_model_file(context, model_path_);
      const TextRatings train = get_training_ratings(model);
      evaluate_model(context, model, train, input_.load_matching_ratings(context, test_path_, train));
    } else {
      fit_and_evaluate(context);
    }
    if (const Offset overlap = results_.front().overlap; overlap > 0 && !options_.include_seen) {
      print_notice(
          "{} test entries have a (user, item) pair that is also in training; top-n metrics exclude them "
          "without --include-seen",
          overlap);
    }
    if (results_.front().rows().empty())
      throw Error("none of the requested metrics is defined on this test set");
    if (!reference_results_.empty())
      return results_.size() == 1 ? print_comparison(context) : print_mean_comparison();
    split_flags_.has_many_splits() ? print_fold_means() : print_metrics();
  }

 private:
  enum class MetricFamily { rating, ranking, reach };

  void resolve_flags(const Flags& flags) {
    flags.require_exactly_one("RATINGS", "--model");
    if (!model_path_.empty()) {
      if (test_path_.empty()) throw_usage_error("--model needs --test");
      flags.reject_section(ModelFlags::model_section, "with --model, which is already fitted");
      flags.reject_section(ModelFlags::stage_section, "with --model, which is already fitted");
    }
    if (!test_path_.empty()) flags.reject_section(SplitFlags::section, "with --test");
    resolve_list_files(flags);
    resolve_split(flags);
    if (reference_ == Reference(BaselineKind::history) && !options_.include_seen)
      throw_usage_error("--against history lists the user's own items, so it needs --include-seen");

    const auto is_selected = [&](MetricFamily family) { return only_family_.value_or(family) == family; };
    options_.rating = is_selected(MetricFamily::rating);
    options_.ranking = is_selected(MetricFamily::ranking);
    options_.reach = is_selected(MetricFamily::reach);
    if (only_family_ == MetricFamily::ranking) model_flags_.reject_rating_flags("on ranking");
    if (!options_.ranking)
      flags.reject_flags(
          {"-n", "--liked", "--popularity-penalty", "--include-seen", "--diversity", "--only-new-items"},
          "without ranking");
    options_.check();
  }

  void resolve_list_files(const Flags& flags) {
    if (lists_path_.empty() && reference_lists_path_.empty()) return;
    if (test_path_.empty())
      throw_usage_error("a file of recommendations needs --test, the test part of its split");
    if (only_family_.value_or(MetricFamily::ranking) != MetricFamily::ranking)
      throw_usage_error("a file of recommendations has only ranking metrics");
    only_family_ = MetricFamily::ranking;
    if (!reference_lists_path_.empty()) flags.reject_flags({"--against"}, "with --against-recommendations");
    if (lists_path_.empty()) return;
    flags.reject_section(ModelFlags::model_section, "with --recommendations");
    flags.reject_section(ModelFlags::stage_section, "with --recommendations");
    if (!reference_) flags.reject_flags({"--popularity-penalty", "--diversity"}, "with --recommendations");
  }

  void resolve_split(const Flags& flags) {
    using enum SplitFlags::Method;
    // A random split keeps all events of a pair in one part, so it tests no repeats.
    const bool needs_time_split =
        test_path_.empty() && (options_.include_seen || reference_ == Reference(BaselineKind::trending));
    split_flags_.resolve_method(flags, needs_time_split                    ? time
                                       : reference_ || !test_path_.empty() ? holdout
                                                                           : folds);
    if (split_flags_.get_new_side()) options_.cold_start = true;
    if (needs_time_split && !split_flags_.needs_times())
      throw_usage_error("--include-seen and --against trending need a split by time, or --test");
    if (reference_ && split_flags_.is_k_fold())
      throw_usage_error("--against compares on one split or on windows, not on folds");
    if (!split_flags_.has_many_splits() || reference_)
      flags.reject_flags({"--spread"}, "without folds or windows, or with --against");
  }

  void fit_and_evaluate(const Context& context) {
    const Fitter fit_model = model_flags_.make_fitter(context);
    const TextRatings ratings = input_.load_ratings(context, ratings_path_, split_flags_.needs_times());
    if (!test_path_.empty()) {
      const TextRatings test = input_.load_matching_ratings(context, test_path_, ratings);
      // Ready lists need only the training ratings of a model, so the cheapest one serves.
      const TextModel model =
          lists_ ? baselines::popular().fit(ratings, context.execution()) : fit_model(ratings);
      return evaluate_model(context, model, ratings, test);
    }
    if (!split_flags_.needs_times() && ratings.matrix().has_times()) {
      print_notice(
          "a random split trains on the future, so time is ignored; for the accuracy in production, give "
          "--split time");
    }
    for (Index index = 0; index < split_flags_.split_count(); ++index) {
      const auto [train, test] = split_flags_.make_split(ratings, index, context.get_seed());
      evaluate_model(context, fit_model(train), train, test);
    }
  }

  void evaluate_model(const Context& context, const TextModel& model, const TextRatings& train,
                      const TextRatings& test) {
    results_.push_back(lists_ ? evaluate(lists_->lists, model, test, options_, context.execution())
                              : evaluate(model, test, options_, context.execution()));
    if (reference_lists_)
      reference_results_.push_back(
          evaluate(reference_lists_->lists, model, test, options_, context.execution()));
    if (!reference_) return;
    const Preset* const preset = std::get_if<Preset>(&*reference_);
    const TextModel reference =
        preset != nullptr
            ? make_preset_fitter(*preset, context)(train)
            : baselines::Baseline(std::get<BaselineKind>(*reference_)).fit(train, context.execution());
    EvaluationOptions options = options_;
    options.cold_start = true;  // the ids have been checked, and the reference has no attributes
    reference_results_.push_back(evaluate(reference, test, options, context.execution()));
  }

  void print_metrics() const {
    Table table({"metric", "value"});
    for (const auto& [name, value] : results_.front().rows(by_history_)) table.add_cells(name, value);
    for (const auto& [name, value] : results_.front().basis())
      table.add_cells(name, fmt::format("{:.15g}", value));
    table.flush();
  }

  void print_fold_means() const {
    Table table = print_deviation_ ? Table({"metric", "value", "deviation"}) : Table({"metric", "value"});
    for (const auto& [name, spread] : average(results_).rows(by_history_)) {
      table.add_cells(name, spread.mean);
      if (print_deviation_) table.add_cells(spread.deviation);
    }
    table.flush();
  }

  void print_comparison(const Context& context) const {
    const Comparison comparison =
        compare(reference_results_[0], results_[0], {.seed = context.get_seed()}, context.execution());
    Table table({"metric", "value", "against", "change", "low", "high"});
    for (const auto& [name, difference] : comparison.rows(by_history_)) {
      table.add_cells(name, difference.after, difference.before, difference.change());
      difference.interval ? table.add_cells(difference.interval->low, difference.interval->high)
                          : table.add_cells("", "");
    }
    table.flush();
  }

  /// The windows share users and training events, so their mean has no bootstrap interval.
  void print_mean_comparison() const {
    const auto reference_rows = average(reference_results_).rows(by_history_);
    Table table({"metric", "value", "against", "change", "low", "high"});
    for (const auto& [name, spread] : average(results_).rows(by_history_)) {
      const auto row = std::ranges::find(reference_rows, name, &std::pair<std::string, Spread>::first);
      if (row != reference_rows.end())
        table.add_cells(name, spread.mean, row->second.mean, spread.mean - row->second.mean, "", "");
    }
    table.flush();
  }

  SplitFlags split_flags_;
  ModelFlags model_flags_;
  InputFlags input_;
  std::string ratings_path_;
  std::string test_path_;
  std::string model_path_;
  std::string lists_path_;
  std::string reference_lists_path_;
  std::optional<RecommendationsFile> lists_;
  std::optional<RecommendationsFile> reference_lists_;
  std::optional<Reference> reference_;
  std::optional<MetricFamily> only_family_;
  EvaluationOptions options_;
  bool by_history_ = false;
  bool print_deviation_ = false;
  std::vector<Metrics> results_;            ///< Per split.
  std::vector<Metrics> reference_results_;  ///< Per split, with a comparison.
};

}  // namespace

Command make_evaluate_command() {
  return make_command<EvaluateCommand>("evaluate", "Evaluate a model on held-out ratings, or compare two");
}

}  // namespace cfcomm::cli
