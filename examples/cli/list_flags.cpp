#include <ranges>

#include <cfcomm/predict/candidate_filter.hpp>

#include "flag_values.hpp"
#include "id_checks.hpp"
#include "input_flags.hpp"
#include "list_flags.hpp"

namespace cfcomm::cli {

double parse_diversity(std::string_view text) {
  const CandidateFilter filter{.diversity = parse_number<double>(text)};
  filter.check();
  return filter.diversity;
}

ListFlags::ListFlags(Flags& flags, ListOptions<std::string>& options) : options_(options) {
  const auto add_names_flag = [&](const std::string& flag, std::vector<std::string>& names,
                                  const std::string& help) {
    flags.add_repeatable_option(
        flag, "KIND:VALUE", [&names](std::string_view name) { names.emplace_back(name); }, help);
  };
  flags.begin_section(section);
  add_names_flag("--with", options.attributes.all_of, "List only items with each of these attributes");
  add_names_flag("--with-any", options.attributes.any_of, "List only items with one of these attributes");
  add_names_flag("--without", options.attributes.none_of, "Never list items with one of these attributes");
  flags.add_switch("--allow-unknown-attributes", options.attributes.allow_unknown,
                   "Accept a name that no item has");
  flags.add_option("--max-per-group", "N", store_in(options.max_per_group, parse_count),
                   "Maximum number of items from one group");
  flags.add_option("--group-by", "KIND", store_in(options.group_by),
                   "The attributes that are groups, such as brand");
  flags.add_input_file("--groups", groups_path_, "Groups of items, instead of the model's attributes");
  flags.add_option("--diversity", "X", store_in(options.diversity, parse_diversity),
                   "Weight of dissimilarity within a list, from 0 to 1 [0]");
  flags.add_input_file("--boosts", boosts_path_, "Items and the factors on their scores");
}

void ListFlags::load(const Context& context) {
  if (options_.attributes.empty())
    context.flags().reject_flags({"--allow-unknown-attributes"}, "without --with, --with-any or --without");
  if (options_.max_per_group == unlimited) {
    context.flags().reject_flags({"--group-by", "--groups"}, "without --max-per-group");
  } else if (options_.group_by.empty() && groups_path_.empty()) {
    throw_usage_error("--max-per-group needs --group-by or --groups");
  }
  if (!groups_path_.empty()) {
    groups_ = load_groups(context, groups_path_, !options_.group_by.empty());
    options_.groups = &groups_;
  }
  if (!boosts_path_.empty()) load_boosts(context);
}

void ListFlags::load_boosts(const Context& context) {
  const Labels labels = load_labels(context, boosts_path_, "boost");
  boosted_items_.assign(labels.ids.ids().begin(), labels.ids.ids().end());
  for (const auto& [item, text] : std::views::zip(boosted_items_, labels.texts)) {
    try {
      boost_factors_.push_back(parse_number<double>(text));
    } catch (const OptionError& error) {
      throw Error(fmt::format("the boost of \"{}\": {}", item, error.cause()),
                  {.code = ErrorCode::parse_error, .path = boosts_path_});
    }
  }
}

void ListFlags::resolve(const TextIds& items) {
  check_file_ids("--groups", groups_.ids().ids(), items);
  check_file_ids("--boosts", boosted_items_, items);
  if (!boosts_path_.empty())
    options_.boosts = &boosts_.emplace(items, std::views::zip(boosted_items_, boost_factors_));
}

}  // namespace cfcomm::cli
