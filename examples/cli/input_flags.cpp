#include <filesystem>
#include <functional>
#include <iostream>

#include <cfcomm/data/convert.hpp>
#include <cfcomm/data/read_attributes.hpp>

#include "error_message.hpp"
#include "flag_values.hpp"
#include "id_checks.hpp"
#include "input_flags.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

Columns parse_columns(std::string_view text) {
  std::vector<std::string_view> names = split_text(text, ",");
  if (names.size() > 4) throw_usage_error("expected USER,ITEM[,RATING[,TIME]], got \"{}\"", text);
  names.resize(4);
  return {names[0], names[1], names[2], names[3]};
}

Scale parse_scale(std::string_view text) {
  const std::vector<std::string_view> parts = split_text(text, ":");
  const std::vector<std::string_view> bounds = split_text(parts[0], "..");
  if (parts.size() > 2 || bounds.size() != 2) {
    throw_usage_error("expected LOW..HIGH[:STEP], got \"{}\"", text);
  }
  return {parse_number<float>(bounds[0]), parse_number<float>(bounds[1]),
          parts.size() == 2 ? parse_number<float>(parts[1]) : 0};
}

EventWeights parse_event_weights(std::string_view text) {
  EventWeights weights;
  if (text == "none") return weights;
  for (const std::string_view field : split_text(text, ",")) {
    const std::size_t equals = field.rfind('=');
    if (equals == std::string_view::npos) throw_usage_error("expected TYPE=WEIGHT, got \"{}\"", field);
    weights.push_back({std::string(field.substr(0, equals)), parse_number<float>(field.substr(equals + 1))});
  }
  RatingsOptions{.event_weights = weights}.check();
  return weights;
}

/// Returns `read(input, options)` for a reader other than that of ratings, and reports skipped rows.
template <class Reader>
auto load_table(const Context& context, const std::string& path, ReadOptions options, Reader read) {
  options.verbatim_ids = context.has_verbatim_ids();
  const TextInput input = open_input(context, path);
  auto table = context.time_stage("read", [&] { return read(input, options); });
  report_skipped_rows(input.name(), table.skipped);
  return table;
}

/// Rethrows `error`, the exception being handled, for a file to which the format flags do not apply. The hint
/// about an option is replaced by the `header` that makes the file unambiguous, unless that is empty.
[[noreturn]] void rethrow_with_header_advice(const Error& error, std::string_view header) {
  if (error.option().empty() || error.option() == "verbatim_ids") throw;
  ErrorFields fields = error.fields();
  fields.option = fields.hint = {};
  if (header.empty()) throw Error(error.cause(), fields);
  throw Error(fmt::format("{}; expected a table with the header {}", error.cause(), header), fields);
}

template <class Reader>
auto load_auxiliary_file(const Context& context, const std::string& path, std::string_view header,
                         Reader read) {
  try {
    return load_table(context, path, {}, read);
  } catch (const Error& error) {
    rethrow_with_header_advice(error, header);
  }
}

/// Calls `function`, which interprets the values of the file `name`, and adds that path to its `Error`.
void run_with_error_path(std::string_view name, const std::function<void()>& function) {
  try {
    function();
  } catch (const Error& error) {
    ErrorFields fields = error.fields();
    fields.path = name;
    throw Error(error.cause(), fields);
  }
}

/// Reports what the reader inferred or skipped.
void report_inferences(std::string_view name, const RatingsFile& file, const ReadOptions& options) {
  const Layout& layout = file.layout;
  const RatingMatrix& matrix = file.ratings.matrix();
  const bool is_implicit = matrix.feedback() == Feedback::clicks;
  if (layout.guessed) {
    print_notice(R"({}: "{}" is read as the user and "{}" as the item{}; --columns selects others)", name,
                 layout.header[layout.user], layout.header[layout.item],
                 layout.rating ? fmt::format(", with values in \"{}\"", layout.header[*layout.rating]) : "");
  }
  if (is_implicit && layout.rating && !options.feedback && options.event_weights.empty()) {
    print_notice("{}: the values are read as counts (implicit feedback); for ratings, give --scale", name);
  }
  const bool has_unused_columns = layout.format == FileFormat::table &&
                                  layout.columns > (layout.time ? 3UZ : 2UZ) &&
                                  options.columns.rating.text.empty();
  if (is_implicit && !layout.rating && (!options.feedback || has_unused_columns)) {
    print_notice("{}: no column of ratings or counts; each row is read as one interaction", name);
  }
  if (const std::optional<float> marker = matrix.domain().unrated_marker; marker && !options.unrated) {
    print_notice("{}: the value {} is read as seen but unrated", name, *marker);
  }
  if (matrix.outlier_count() > 0) {
    print_notice("{}: outliers of the scale {}..{}, read as seen but unrated: {}", name, matrix.scale().low,
                 matrix.scale().high, matrix.outlier_count());
  }
  report_skipped_rows(name, file.skipped);
  if (file.ratings.repeated() > 0 && !is_implicit && options.repeats == Repeats::automatic) {
    print_notice("{}: repeated pairs: {}; the {} is used, unless --repeated is given", name,
                 file.ratings.repeated(), matrix.has_times() ? "latest rating" : "last row");
  }
}

}  // namespace

std::string parse_separator(std::string_view text) {
  if (text.empty()) throw_usage_error("expected tab, space or the separator itself, got an empty string");
  if (text == "tab" || text == "\\t") return "\t";
  return text == "space" ? " " : std::string(text);
}

std::string get_input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

TextInput open_input(const Context& context, const std::string& path) {
  for (const std::string& input_path : context.flags().input_paths()) {
    if (input_path != "-" && !std::filesystem::exists(input_path)) {
      throw Error("no such file", {.code = ErrorCode::io_error, .path = input_path});
    }
  }
  return path == "-" ? TextInput(std::cin, get_input_name(path)) : TextInput(path);
}

void report_skipped_rows(std::string_view name, const SkippedRows& skipped) {
  if (skipped.null_id_count > 0)
    print_notice("{}: rows skipped for a missing id: {}", name, skipped.null_id_count);
  if (skipped.null_value_count > 0) {
    print_notice("{}: rows skipped for a missing value: {}", name, skipped.null_value_count);
  }
}

InputFlags::InputFlags(Flags& flags) {
  flags.begin_section(value_section);
  flags.add_option("--scale", "LOW..HIGH[:STEP]", store_in(options_.scale, parse_scale),
                   "Rating scale; a rating outside it is an error");
  flags.add_option("--unrated", "VALUE", store_in(options_.unrated), "Value that means seen but unrated");
  add_choice<Repeats>(flags, "--repeated", options_.repeats,
                      {{"last", Repeats::last},
                       {"first", Repeats::first},
                       {"mean", Repeats::mean},
                       {"sum", Repeats::sum},
                       {"error", Repeats::error}},
                      "Merge rule for repeated pairs");
  flags.add_option("--event-weights", "TYPE=X,...", store_in(options_.event_weights, parse_event_weights),
                   "Weight of each event type, such as view=1,purchase=10");
  flags.begin_section(layout_section);
  flags.add_option("--columns", "U,I[,R[,T]]", store_in(options_.columns, parse_columns),
                   "User, item, rating, time: names, numbers or none");
  flags.add_option("--separator", "TEXT", store_in(options_.separator, parse_separator),
                   "Field separator: tab, space, or any text");
  add_choice<bool>(flags, "--header", options_.header, {{"yes", true}, {"no", false}},
                   "Whether the first row is a header");
  add_choice<char>(flags, "--decimal", options_.decimal, {{"point", '.'}, {"comma", ','}}, "Decimal mark");
  add_choice<FileFormat>(flags, "--format", options_.format,
                         {{"table", FileFormat::table},
                          {"adjacency-list", FileFormat::adjacency_list},
                          {"matrix-market", FileFormat::matrix_market}},
                         "File structure");
  add_choice<DateOrder>(flags, "--date-order", options_.date_order,
                        {{"day-first", DateOrder::day_first},
                         {"month-first", DateOrder::month_first},
                         {"year-first", DateOrder::year_first}},
                        "Order in numeric dates");
}

void InputFlags::add_pair_columns_flag(Flags& flags) {
  flags.begin_section(layout_section);
  flags.add_option("--pair-columns", "U,I", store_in(pair_columns_, parse_columns),
                   "Columns of the pairs, if they differ from --columns");
}

ReadOptions InputFlags::make_read_options(const Context& context) const {
  ReadOptions options = options_;
  options.verbatim_ids = context.has_verbatim_ids();
  if (context.is_implicit()) options.feedback = Feedback::clicks;
  return options;
}

RatingsFile InputFlags::read_file(const Context& context, const std::string& path,
                                  ReadOptions options) const {
  const bool uses_times =
      context.flags().is_declared("--ignore-time") && !context.flags().is_given("--ignore-time");
  options.times |= uses_times && !options.columns.time.text.empty();
  RatingsFile file = read_ratings_file(open_input(context, path), options, context.execution());
  if (!options_.event_weights.empty() && !file.layout.rating && file.ratings.size() > 0) {
    throw Error("--event-weights is given, but no column holds event types", {.path = get_input_name(path)});
  }
  if (uses_times && file.time_error) {
    print_notice("the time column is unreadable, so time is ignored: {}",
                 format_error(*file.time_error, context.flags()));
  }
  return file;
}

RatingsFile InputFlags::inspect_ratings(const Context& context, const std::string& path,
                                        bool needs_times) const {
  ReadOptions options = make_read_options(context);
  options.times = needs_times;
  RatingsFile file = read_file(context, path, options);
  report_inferences(get_input_name(path), file, options);
  return file;
}

TextRatings InputFlags::load_ratings(const Context& context, const std::string& path,
                                     bool needs_times) const {
  TextRatings ratings = inspect_ratings(context, path, needs_times).ratings;
  run_with_error_path(get_input_name(path), [&] { ratings.matrix().domain().check(); });
  return ratings;
}

TextRatings InputFlags::load_matching_ratings(const Context& context, const std::string& path,
                                              const TextRatings& training, bool allow_empty) const {
  const std::string name = get_input_name(path);
  const ValueDomain& domain = training.matrix().domain();
  ReadOptions options = make_read_options(context);
  options.allow_empty = allow_empty;
  if (domain.feedback == Feedback::clicks) options.feedback = Feedback::clicks;
  if (domain.is_scale_declared && !options.feedback && !options.scale) options.scale = domain.scale;
  if (!options.unrated) options.unrated = domain.unrated_marker;
  if (!context.flags().is_given("--event-weights")) options.event_weights = domain.event_weights;
  RatingsFile file = read_file(context, path, options);
  if (!context.flags().is_given("--columns")) {
    check_column_order({file.ratings.users().ids(), file.ratings.items().ids()}, training, name, "columns");
  }

  const bool is_feedback_different = file.ratings.matrix().feedback() != domain.feedback;
  run_with_error_path(name, [&] { file.ratings = convert_values(file.ratings, training.matrix()); });
  const bool has_no_ratings =
      file.ratings.size() > 0 && file.ratings.matrix().rated(Side::user).entries() == 0;
  if (is_feedback_different && has_no_ratings) {
    if (!context.is_implicit()) {
      throw Error(
          "the model was fitted to ratings, so each row needs a user, an item and a rating, not a count; "
          "with "
          "--model, --implicit reads such rows as seen but unrated",
          {.path = name});
    }
    print_notice("{}: the model was fitted to ratings, so --implicit reads these rows as seen but unrated",
                 name);
  }
  report_inferences(name, file, options);
  return file.ratings;
}

TextPairs InputFlags::read_pair_file(const Context& context, const std::string& path) const {
  ReadOptions options = pair_columns_ ? ReadOptions{.columns = *pair_columns_} : options_;
  options.allow_empty = true;
  try {
    return load_table(context, path, options, read_pairs_file).pairs;
  } catch (const Error& error) {
    if (!pair_columns_) throw;
    if (error.option() != "columns") rethrow_with_header_advice(error, "user,item");
    ErrorFields fields = error.fields();
    fields.option = "pair_columns";
    throw Error(error.cause(), fields);
  }
}

TextPairs InputFlags::load_pairs(const Context& context, const std::string& path,
                                 const TextRatings& training) const {
  TextPairs pairs = read_pair_file(context, path);
  // The checks need each known id once, and every unknown id.
  BySide<std::vector<std::string>> ids;
  for (const Side side : {Side::user, Side::item}) {
    const TextIds& known_ids = side == Side::user ? training.users() : training.items();
    std::vector<bool> is_collected(known_ids.size());
    for (const auto& [user, item] : pairs) {
      const std::string& id = side == Side::user ? user : item;
      const Index index = known_ids.find(id);
      if (index != no_index && is_collected[index]) continue;
      if (index != no_index) is_collected[index] = true;
      ids[side].push_back(id);
    }
    check_id_spelling(known_ids, ids[side],
                      fmt::format("the {}s of {}", name_of(side), get_input_name(path)));
  }
  if (!pair_columns_)
    check_column_order({ids.user, ids.item}, training, get_input_name(path), "pair_columns");
  return pairs;
}

EdgeList InputFlags::load_edges(const Context& context, const std::string& path) const {
  return load_table(context, path, options_, read_edges);
}

EdgeList load_social_links(const Context& context, const std::string& path) {
  return load_auxiliary_file(context, path, "from,to[,weight]", read_edges);
}

Labels load_labels(const Context& context, const std::string& path, std::string_view label_name) {
  return load_auxiliary_file(context, path, fmt::format("id,{}", label_name), read_labels);
}

IdList load_id_list(const Context& context, const std::string& path) {
  return load_auxiliary_file(context, path, "", read_id_list);
}

RecommendationsFile load_recommendations(const Context& context, const std::string& path) {
  return load_auxiliary_file(context, path, "user,item[,rank or score]", read_recommendations);
}

Attributes<std::string> load_groups(const Context& context, const std::string& path, bool has_kinds) {
  const AttributesFile file = load_auxiliary_file(
      context, path, "item,group", [&](const TextInput& input, const ReadOptions& options) {
        AttributeReadOptions group_options{.side = Side::item, .verbatim_ids = options.verbatim_ids};
        if (!has_kinds) group_options.column_types = {{2, ColumnType::list}};
        return read_attributes_file(input, group_options);
      });
  if (!has_kinds && file.columns.size() > 2)
    throw_usage_error("--groups has more than two columns, so it needs --group-by");
  return file.attributes;
}

}  // namespace cfcomm::cli
