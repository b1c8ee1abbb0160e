#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

#include "error_message.hpp"

namespace cfcomm::cli {
namespace {

struct OptionFlag {
  std::string_view option;  ///< The field name in the library's options.
  std::string_view flag;
  std::string_view hint_override{};  ///< Replaces the library's hint where the flag takes other values.
};

/// If an option has several rows, the first whose flag the command declares applies.
constexpr std::array option_flags = std::to_array<OptionFlag>({
    {"columns", "--columns"},
    {"pair_columns", "--pair-columns"},
    {"separator", "--separator"},
    {"header", "--header"},
    {"decimal", "--decimal"},
    {"format", "--format", "set --format to adjacency-list if each row has a list of ids, or else to table"},
    {"date_order", "--date-order"},
    {"verbatim_ids", "--verbatim-ids", "give --verbatim-ids to read the ids as they are"},
    {"model", "--model", "give it with --model"},
    {"feedback", "--implicit", "give --implicit if the values are counts, or --scale if they are ratings"},
    {"scale", "--scale"},
    {"unrated", "--unrated"},
    {"repeats", "--repeated"},
    {"event_weights", "--event-weights"},
    {"folds", "--folds"},
    {"cutoff_time", "--cutoff-time"},
    {"windows", "--windows"},
    {"window_duration", "--window-duration"},
    {"test_share", "--test-share"},
    {"validation_share", "--test-share"},
    {"neighbours", "--neighbours"},
    {"shrinkage", "--shrinkage"},
    {"min_overlap", "--min-overlap"},
    {"resolution", "--resolution"},
    {"max_community_size", "--max-community-size"},
    {"keep", "--keep"},
    {"k", "-k"},
    {"k", "-n"},
    {"min_k", "--min-k"},
    {"damping", "--damping"},
    {"popularity_penalty", "--popularity-penalty"},
    {"hide_from_weight", "--hide-from-weight"},
    {"group_by", "--group-by"},
    {"boosts", "--boosts"},
    {"include_seen", "--include-seen",
     "give --include-seen if lists may contain their user's training items"},
    {"only_new_items", "--only-new-items"},
    {"cold_start", "--cold-start", "give --cold-start if this is a split by new users or new items"},
    {"half_lives", "--half-lives"},
    {"partition", "--partition"},
    {"liked", "--liked"},
    {"objective", "--objective"},
    {"trials", "--trials"},
    {"seconds", "--seconds"},
    {"users", "--users"},
    {"items", "--items"},
    {"ratings", "--ratings"},
    {"groups", "--groups"},
    {"affinity", "--affinity"},
    {"noise", "--noise"},
    {"item_skew", "--item-skew"},
    {"user_skew", "--user-skew"},
    {"memory_limit", "--memory-limit"},
});

}  // namespace

std::string format_error(const Error& error, const Flags& flags) {
  ErrorFields location = error.fields();
  location.option = location.hint = {};
  std::string message = Error(error.cause(), location).what();

  const auto row = std::ranges::find_if(option_flags, [&](const OptionFlag& candidate) {
    return candidate.option == error.option() && flags.is_declared(candidate.flag);
  });
  if (row == option_flags.end()) return message;
  if (!row->hint_override.empty()) return fmt::format("{}; {}", message, row->hint_override);
  if (!error.hint().empty()) return fmt::format("{}; set {} {}", message, row->flag, error.hint());
  return error.code() == ErrorCode::invalid_option ? fmt::format("{}: {}", row->flag, message)
                                                   : fmt::format("{}; see {}", message, row->flag);
}

}  // namespace cfcomm::cli
