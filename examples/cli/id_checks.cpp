#include <algorithm>

#include "id_checks.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

void report_unknown_ids(std::string_view flag, std::span<const std::string> ids, const TextIds& known_ids) {
  const auto is_unknown = [&](const std::string& id) { return known_ids.find(id) == no_index; };
  const auto first = std::find_if(ids.begin(), ids.end(), is_unknown);
  if (first == ids.end()) return;
  print_notice("{}: {} of {} ids unknown, first \"{}\"", flag, std::count_if(first, ids.end(), is_unknown),
               ids.size(), *first);
}

}  // namespace

bool contains_any(const TextIds& known_ids, std::span<const std::string> ids) {
  return std::ranges::any_of(ids, [&](const std::string& id) { return known_ids.find(id) != no_index; });
}

void check_file_ids(std::string_view flag, std::span<const std::string> ids, const TextIds& known_ids) {
  check_id_spelling(known_ids, ids, fmt::format("the ids of {}", flag));
  report_unknown_ids(flag, ids, known_ids);
}

void check_argument_ids(std::string_view flag, std::span<const std::string> ids, const TextIds& known_ids) {
  for (const std::string& id : ids) {
    if (known_ids.find(id) == no_index)
      check_id_spelling(known_ids, {&id, 1}, fmt::format("the ids of {}", flag));
  }
  report_unknown_ids(flag, ids, known_ids);
}

void check_column_order(const BySide<std::span<const std::string>>& ids, const TextRatings& training,
                        std::string_view path, std::string_view option) {
  if (contains_any(training.users(), ids.user) || contains_any(training.items(), ids.item)) return;
  if (!contains_any(training.items(), ids.user) || !contains_any(training.users(), ids.item)) return;
  throw Error("the user column has the model's items, and the item column has its users",
              {ErrorCode::id_mismatch, option, "to the user and item columns, such as 2,1", path});
}

}  // namespace cfcomm::cli
