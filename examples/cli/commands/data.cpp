// info, split and generate: commands that inspect or write ratings files.
#include <deque>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/write.hpp>

#include "attribute_flags.hpp"
#include "commands.hpp"
#include "error_message.hpp"
#include "flag_values.hpp"
#include "input_flags.hpp"
#include "model_io.hpp"
#include "output_file.hpp"
#include "split_flags.hpp"
#include "table.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

/// `ids` are those of `side` in `matrix`. Empty without attributes.
Description describe_attributes(Side side, const TextAttributes& attributes, const TextIds& ids,
                                const RatingMatrix& matrix) {
  const AttributeTable& table = attributes.table();
  if (table.node_count() == 0) return {};
  Index described_count = 0;
  Index new_count = 0;
  for (Index node = 0; node < table.node_count(); ++node) {
    const Index index = ids.find(attributes.ids()[node]);
    described_count += Index{!table.get_attributes(node).empty()};
    new_count += Index{index == no_index || matrix.seen(side)[index].empty()};
  }
  std::map<std::string_view, Index> name_counts;
  for (const std::string& name : table.names().ids()) ++name_counts[get_attribute_kind(name)];
  std::vector<std::string> kinds;
  kinds.reserve(name_counts.size());
  for (const auto& [kind, count] : name_counts) kinds.push_back(fmt::format("{}={}", kind, count));
  return {{fmt::format("{}s_with_attributes", name_of(side)), fmt::to_string(described_count)},
          {fmt::format("new_{}s", name_of(side)), fmt::to_string(new_count)},
          {fmt::format("{}_attribute_kinds", name_of(side)), fmt::to_string(fmt::join(kinds, ","))}};
}

class InfoCommand {
 public:
  explicit InfoCommand(Flags& flags) : input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file");
    flags.add_input_file("--model", model_path_, "Describe this model instead");
    add_attribute_flags(flags, attribute_files_, "to describe with RATINGS");
  }

  void run(const Context& context) const {
    context.flags().require_exactly_one("RATINGS", "--model");
    const std::vector<Description> parts =
        model_path_.empty() ? describe_file(context) : describe_model(context);
    Table table({"name", "value"});
    for (const Description& part : parts) {
      for (const auto& [name, value] : part) table.add_cells(name, value);
    }
    table.flush();
  }

 private:
  std::vector<Description> describe_file(const Context& context) const {
    const RatingsFile file = input_.inspect_ratings(context, ratings_path_);
    if (file.time_error)
      print_notice("the time column is ignored: {}", format_error(*file.time_error, context.flags()));
    try {
      file.ratings.matrix().domain().check();
    } catch (const Error& error) {
      print_notice("a fit will fail: {}", format_error(error, context.flags()));
    }
    const auto describe_side = [&](Side side, const TextIds& ids) {
      const TextAttributes attributes = attribute_files_[side].load(context);
      return describe_attributes(side, attributes, ids, file.ratings.matrix());
    };
    return {describe(file.ratings), describe(file.layout), describe_side(Side::item, file.ratings.items()),
            describe_side(Side::user, file.ratings.users())};
  }

  std::vector<Description> describe_model(const Context& context) const {
    context.flags().reject_section(InputFlags::layout_section, "with --model");
    context.flags().reject_section(InputFlags::value_section, "with --model");
    reject_attribute_flags(context.flags(), "with --model");
    const TextModel model = load_model_file(context, model_path_);
    Description terms;
    for (const auto& [term, weights] : model.engine().terms()) {
      double ranking = weights.ranking;  // a time-aware model has a weight for each kind of list and decay
      for (const TaskBlend& task : model.engine().tasks()) {
        for (const TaskTerm& use : task.terms) {
          if (use.term_index == terms.size()) ranking = std::max(ranking, use.weights.ranking);
        }
      }
      terms.emplace_back(
          fmt::format("term_{}", terms.size() + 1),
          fmt::format("{}: weight {:.4g} in ratings, {}{:.4g} in ranking", term->label(), weights.rating,
                      model.engine().tasks().empty() ? "" : "up to ", ranking));
    }
    std::set<double> half_lives;
    for (const TaskBlend& task : model.engine().tasks()) {
      for (const Trend& trend : task.prior.trends) half_lives.insert(trend.half_life);
    }
    if (!half_lives.empty()) terms.emplace_back("half_lives", fmt::to_string(fmt::join(half_lives, ",")));
    const RatingMatrix& matrix = model.engine().ratings();
    return {describe(get_training_ratings(model)), terms,
            describe_attributes(Side::item, model.item_attributes(), model.items(), matrix),
            describe_attributes(Side::user, model.user_attributes(), model.users(), matrix)};
  }

  InputFlags input_;
  BySide<AttributeFile> attribute_files_;
  std::string ratings_path_;
  std::string model_path_;
};

class SplitCommand {
 public:
  explicit SplitCommand(Flags& flags) : split_flags_(flags), input_(flags) {
    flags.begin_section("Options");
    flags.add_input_file("RATINGS", ratings_path_, "Ratings file");
    flags.add_option("-o,--output", "DIRECTORY", store_in(output_directory_),
                     "Receives train.tsv and test.tsv; folds and windows go in 1/, 2/ ...");
    flags.add_switch("--keep-times", keep_times_, "Write timestamps even if the split does not use them");
    flags.add_switch("--no-header", omit_header_, "Omit the header row");
    flags.mark_required("RATINGS");
    flags.mark_required("--output");
  }

  void run(const Context& context) {
    split_flags_.resolve_method(context.flags(), SplitFlags::Method::holdout);
    const std::filesystem::path stale_fold =
        std::filesystem::path(output_directory_) / std::to_string(split_flags_.split_count() + 1);
    if (split_flags_.has_many_splits() && std::filesystem::exists(stale_fold / "train.tsv")) {
      throw_usage_error(
          "{} is a fold of an earlier split, and would mix with these; remove the old folds, or write to "
          "another directory",
          stale_fold.string());
    }
    const bool needs_times = keep_times_ || split_flags_.needs_times();
    const TextRatings ratings = input_.load_ratings(context, ratings_path_, needs_times);
    std::deque<OutputFile> files;  // committed together, so that parts of two different splits never mix
    for (Index index = 0; index < split_flags_.split_count(); ++index) {
      const auto [train, test] = split_flags_.make_split(ratings, index, context.get_seed());
      std::filesystem::path directory = output_directory_;
      if (split_flags_.has_many_splits()) directory /= std::to_string(index + 1);
      std::filesystem::create_directories(directory);
      for (const auto& [name, part] : {std::pair("train.tsv", train), std::pair("test.tsv", test)}) {
        context.validate_output_path((directory / name).string());
        write_ratings(files.emplace_back(directory / name).stream(), part,
                      {.header = !omit_header_, .times = needs_times});
      }
      if (const std::optional<Side> side = split_flags_.get_new_side()) {
        const std::filesystem::path path = directory / fmt::format("new-{}s.tsv", name_of(*side));
        context.validate_output_path(path.string());
        write_ids(files.emplace_back(path).stream(), *side, side == Side::user ? test.users() : test.items());
      }
    }
    for (OutputFile& file : files) file.commit();
    if (context.flags().is_given("--unrated") && statistics(ratings.matrix()).unrated > 0)
      print_notice("unrated entries are written as nan; read them with --unrated nan");
    if (omit_header_ && ratings.matrix().feedback() == Feedback::clicks)
      print_notice("without a header, nothing marks the values as counts; read them with --implicit");
  }

 private:
  void write_ids(std::ostream& stream, Side side, const TextIds& ids) const {
    if (!omit_header_) stream << name_of(side) << '\n';
    for (const std::string& id : ids.ids()) stream << quoted_field(id) << '\n';
  }

  SplitFlags split_flags_;
  InputFlags input_;
  std::string ratings_path_;
  std::string output_directory_;
  bool keep_times_ = false;
  bool omit_header_ = false;
};

class GenerateCommand {
 public:
  explicit GenerateCommand(Flags& flags) {
    flags.add_option("-o,--output", "FILE", store_in(output_path_), "Output file [standard output]");
    add_number_flag(flags, "--users", options_.users, "Number of users");
    add_number_flag(flags, "--items", options_.items, "Number of items");
    add_number_flag(flags, "--ratings", options_.ratings, "Number of ratings");
    add_number_flag(flags, "--groups", options_.groups, "Number of planted user groups");
    add_choice<Values>(
        flags, "--values", options_.values,
        {{"stars", Values::stars}, {"continuous", Values::continuous}, {"clicks", Values::clicks}},
        "Value type");
    add_number_flag(flags, "--affinity", options_.affinity,
                    "Fraction of a user's items from their own group");
    add_number_flag(flags, "--noise", options_.noise, "Standard deviation of the rating noise");
    add_number_flag(flags, "--item-skew", options_.item_skew, "Skew of item popularity; 0 is uniform");
    add_number_flag(flags, "--user-skew", options_.user_skew, "Skew of user activity; 0 is uniform");
    flags.add_switch("--times", add_times_, "Add a timestamp column");
    flags.add_switch("--no-header", omit_header_, "Omit the header row");
  }

  void run(const Context& context) {
    if (context.is_implicit()) {
      context.flags().reject_flags({"--values"}, "with --implicit, which implies --values clicks");
      options_.values = Values::clicks;
    }
    options_.seed = context.get_seed();
    options_.times = add_times_;
    if (output_path_ != "-") context.validate_output_path(output_path_);
    const auto ratings = generate(options_, context.execution());
    erase_progress_bar();
    if (output_path_ == "-") return write_ratings(std::cout, ratings, {.header = !omit_header_});
    OutputFile file(output_path_);
    write_ratings(file.stream(), ratings, {.header = !omit_header_});
    file.commit();
  }

 private:
  template <class Number>
  static void add_number_flag(Flags& flags, const std::string& name, Number& target, std::string_view help) {
    flags.add_option(name, std::integral<Number> ? "N" : "X", store_in(target),
                     fmt::format("{} [{}]", help, target));
  }

  GeneratorOptions options_;
  std::string output_path_ = "-";
  bool add_times_ = false;
  bool omit_header_ = false;
};

}  // namespace

Command make_info_command() {
  return make_command<InfoCommand>("info", "Print a file's statistics and detected format");
}

Command make_split_command() {
  return make_command<SplitCommand>("split", "Split ratings into training and test files");
}

Command make_generate_command() {
  return make_command<GenerateCommand>("generate", "Generate synthetic ratings");
}

}  // namespace cfcomm::cli
