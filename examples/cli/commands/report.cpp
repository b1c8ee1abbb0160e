// report: an HTML page on the sparsity of the data and the accuracy of the default model.
#include <filesystem>
#include <string>

#include "commands.hpp"
#include "flag_values.hpp"
#include "output_file.hpp"
#include "report/page.hpp"
#include "split_flags.hpp"
#include "titles.hpp"

namespace cfcomm::cli {
namespace {

class ReportCommand {
 public:
  explicit ReportCommand(Flags& flags) : titles_(flags), split_flags_(flags), input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_,
                         "Ratings file; 20% is held out by default, the latest if it has times");
    flags.mark_required("RATINGS");
    flags.add_option("-o,--output", "FILE", store_in(page_path_), "HTML file to write");
    flags.mark_required("-o");
    flags.add_option("--svg", "FILE", store_in(plot_path_),
                     "Also write the plot of RMSE against sparsity decay");
    flags.add_input_file("--test", test_path_, "Train on all RATINGS and test on these");
    flags.add_option("--liked", "X", store_in(options_.evaluation.liked),
                     "Minimum relevant rating [top quarter of the scale]");
    flags.add_option("--experiment-users", "N|all", store_in(options_.experiment_users, parse_limit),
                     "Sample size of the paper's experiment [automatic]");
  }

  void run(const Context& context) {
    resolve_flags(context);
    titles_.load(context);
    const TextRatings ratings = input_.load_ratings(context, ratings_path_, split_flags_.needs_times());
    titles_.check_items(ratings.items());
    if (!plot_path_.empty() && ratings.matrix().feedback() == Feedback::clicks)
      throw_usage_error("--svg plots RMSE, which is undefined for implicit feedback");
    if (test_path_.empty()) split_flags_.prefer_time_split(context.flags(), ratings);
    const Split<TextRatings> split =
        test_path_.empty() ? split_flags_.make_split(ratings, 0, options_.seed)
                           : Split{ratings, input_.load_matching_ratings(context, test_path_, ratings)};

    const report::ReportData data = report::compute_report(ratings, split, options_, context.execution());
    if (!plot_path_.empty() && !data.experiment.is_plottable()) {
      throw Error("--svg: the paper's method predicted no links on this data, so there is nothing to plot");
    }
    const std::string file_name = std::filesystem::path(ratings_path_).filename().string();
    OutputFile page(page_path_);
    page.stream() << report::render_page(data, file_name, titles_.labels()).source;
    if (!plot_path_.empty()) {
      OutputFile plot(plot_path_);
      plot.stream() << report::render_standalone_plot(data.experiment).source;
      plot.commit();
    }
    page.commit();
  }

 private:
  void resolve_flags(const Context& context) {
    if (!test_path_.empty()) context.flags().reject_section(SplitFlags::section, "with --test");
    split_flags_.resolve_method(context.flags(), SplitFlags::Method::holdout);
    if (split_flags_.has_many_splits()) throw_usage_error("report uses one split, not folds or windows");
    context.validate_output_path(page_path_);
    if (!plot_path_.empty()) {
      context.validate_output_path(plot_path_);
      if (resolve_path(plot_path_) == resolve_path(page_path_))
        throw_usage_error("--svg and -o must name different files");
    }
    options_.seed = context.get_seed();
    options_.evaluation.check();
  }

  static std::filesystem::path resolve_path(const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  }

  Titles titles_;
  SplitFlags split_flags_;
  InputFlags input_;
  std::string ratings_path_;
  std::string test_path_;
  std::string page_path_;
  std::string plot_path_;
  report::ReportOptions options_;
};

}  // namespace

Command make_report_command() {
  return make_command<ReportCommand>("report", "Write an HTML report on accuracy, trends and sparsity");
}

}  // namespace cfcomm::cli
