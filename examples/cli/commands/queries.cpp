// predict, recommend and explain: queries of a model.
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <cfcomm/distributed/detail/distributed_lists.hpp>

#include "commands.hpp"
#include "id_checks.hpp"
#include "item_filter.hpp"
#include "list_flags.hpp"
#include "model_source.hpp"
#include "terminal.hpp"
#include "titles.hpp"
#include "visitors.hpp"

namespace cfcomm::cli {
namespace {

class PredictCommand {
 public:
  explicit PredictCommand(Flags& flags)
      : titles_(flags), visitors_(flags), source_(flags, LastStage::rating) {
    source_.input().add_pair_columns_flag(flags);
    flags.begin_section("Options");
    flags.add_input_file("PAIRS", pairs_path_, "File of (user, item) pairs");
    flags.add_switch("--round", options_.round, "Round to the steps of the scale");
    flags.add_switch("--no-clip", no_clip_, "Do not clip predictions to the scale");
    flags.mark_required("PAIRS");
  }

  void run(const Context& context) {
    options_.clip = !no_clip_;
    const TextModel model = source_.obtain_model(context);
    if (model.engine().ratings().scale().step == 0) {
      context.flags().reject_flags({"--round"}, "on a continuous scale; give its step with --scale");
    }
    const TextPairs pairs = source_.input().load_pairs(context, pairs_path_, get_training_ratings(model));
    titles_.load(context);
    visitors_.load(context, source_.input(), model);

    const std::vector<Prediction> predictions = model.predict_batch(pairs, options_, context.execution());
    Table table = titles_.make_table(model.items(), {"user", "item", "rating", "support", "basis"});
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto& [user, item] = pairs[i];
      const auto* const visitor = visitors_.find(user);
      const auto [rating, support, basis] =
          visitor != nullptr ? visitor->predict(item, options_) : predictions[i];
      table.add_cells(user, item, rating, support, name_of(basis));
      titles_.add_title(table, item);
    }
    table.flush();
    report_unknown_pairs(model, pairs);
  }

 private:
  /// Reports the cold-start pairs if they are the majority.
  void report_unknown_pairs(const TextModel& model, const TextPairs& pairs) const {
    const auto unknown_count = std::count_if(pairs.begin(), pairs.end(), [&](const auto& pair) {
      const auto& [user, item] = pair;
      return model.items().find(item) == no_index ||
             (model.users().find(user) == no_index && visitors_.find(user) == nullptr);
    });
    if (2 * unknown_count <= std::ssize(pairs)) return;
    print_notice("{} of {} pairs have a user or an item that is not in the model", unknown_count,
                 pairs.size());
  }

  Titles titles_;
  Visitors visitors_;
  ModelSource source_;
  std::string pairs_path_;
  PredictOptions<std::string, std::string> options_;
  bool no_clip_ = false;
};

class RecommendCommand {
 public:
  explicit RecommendCommand(Flags& flags)
      : titles_(flags),
        visitors_(flags),
        allow_filter_(flags, "--allow", "List only these items; per user if there is a user column"),
        deny_filter_(flags, "--deny", "Never list these items; per user if there is a user column"),
        list_flags_(flags, options_),
        source_(flags, LastStage::ranking) {
    flags.begin_section("Options");
    flags.add_id_list("--user", users_, "User [all users, or all of --visitor]");
    flags.add_option("-n", "N|all", store_in(options_.count, parse_limit), "List length [10]");
    flags.add_option("--popularity-penalty", "X",
                     store_in(options_.popularity_penalty, parse_popularity_penalty),
                     "Popularity exponent, from 0 to 2 [0]");
    flags.add_switch("--include-seen", options_.include_seen, "Also list items in the user's history");
    flags.add_switch("--only-seen", options_.only_seen, "List only items in the user's history");
    flags.add_option("--hide-from-weight", "X", store_in(options_.hide_from_weight),
                     "List seen items unless an event has this weight or more");
    flags.add_switch("--no-fill", no_fill_, "Do not fill a short list with popular items");
  }

  void run(const Context& context) {
    list_flags_.load(context);
    const TextModel model = source_.obtain_model(context);
    list_flags_.resolve(model.items());
    titles_.load(context);
    visitors_.load(context, source_.input(), model);
    const TextIds& default_users = visitors_.ids().size() > 0 ? visitors_.ids() : model.users();
    allow_filter_.load(context, default_users, model.items());
    deny_filter_.load(context, default_users, model.items());
    options_.allow_set = allow_filter_.get_global_items();
    options_.deny_set = deny_filter_.get_global_items();
    options_.fill = !no_fill_;

    std::vector<std::string> training_users = users_;
    std::erase_if(training_users, [&](const std::string& user) { return visitors_.find(user) != nullptr; });
    check_argument_ids("--user", training_users, model.users());
    std::span<const std::string> users = users_.empty() ? default_users.ids() : users_;
    // Batches bound the memory of the lists.
    const std::size_t batch_size = 256 + (std::size_t{1} << 20U) / options_.count;
    Table table = titles_.make_table(model.items(), {"user", "rank", "item", "score", "basis"});
    for (std::size_t size = 0; (size = std::min(batch_size, users.size())) > 0; users = users.subspan(size)) {
      const std::vector<TextModel::Picks> lists = detail::compute_distributed_lists(
          model, users.first(size), context.execution(),
          [&](std::span<const std::string> chunk, const Execution& execution) {
            return compute_lists(execution, model, chunk);
          });
      for (std::size_t i = 0; i < size; ++i) add_list(table, users[i], lists[i]);
    }
    table.flush();
  }

 private:
  std::vector<TextModel::Picks> compute_lists(const Execution& execution, const TextModel& model,
                                              std::span<const std::string> users) const {
    // A batch shares one set of options, so per-user filters need a query per user.
    const bool is_per_user = allow_filter_.is_per_user() || deny_filter_.is_per_user();
    std::vector<TextModel::Picks> lists = is_per_user ? std::vector<TextModel::Picks>(users.size())
                                                      : model.recommend_batch(users, options_, execution);
    for (std::size_t i = 0; i < users.size(); ++i) {
      const auto* const visitor = visitors_.find(users[i]);
      if (visitor == nullptr && !is_per_user) continue;
      ListOptions<std::string> options = options_;
      if (allow_filter_.is_per_user()) options.allow = allow_filter_.get_user_items(users[i]);
      options.deny = deny_filter_.get_user_items(users[i]);
      lists[i] = visitor != nullptr ? visitor->recommend(options) : model.recommend(users[i], options);
    }
    return lists;
  }

  void add_list(Table& table, const std::string& user, const TextModel::Picks& list) const {
    Index rank = 0;
    for (const auto& [item, score, basis] : list) {
      table.add_cells(user, ++rank, item, score, name_of(basis));
      titles_.add_title(table, item);
    }
  }

  Titles titles_;
  Visitors visitors_;
  ItemFilter allow_filter_;
  ItemFilter deny_filter_;
  ListOptions<std::string> options_;
  ListFlags list_flags_;
  ModelSource source_;
  std::vector<std::string> users_;
  bool no_fill_ = false;
};

class ExplainCommand {
 public:
  explicit ExplainCommand(Flags& flags) : titles_(flags), visitors_(flags), source_(flags, LastStage::all) {
    flags.begin_section("Options");
    flags.add_option("USER", "ID", store_in(user_), "User id");
    flags.add_option("ITEM", "ID", store_in(item_), "Item id");
    flags.add_switch("--score", explain_score_, "Explain the ranking score instead of the rating");
    flags.add_switch("--include-seen", options_.include_seen, "Explain the score in a list with seen items");
    flags.add_switch("--own-items", options_.own_items_only, "Omit other users' ids and ratings");
    flags.add_option("--popularity-penalty", "X",
                     store_in(options_.popularity_penalty, parse_popularity_penalty),
                     "Popularity exponent, from 0 to 2 [0]");
    flags.mark_required("USER");
    flags.mark_required("ITEM");
  }

  void run(const Context& context) {
    if (explain_score_) source_.model_flags().reject_rating_flags("with --score");
    if (!explain_score_)
      context.flags().reject_flags({"--popularity-penalty", "--include-seen"}, "without --score");
    const TextModel model = source_.obtain_model(context);
    titles_.load(context);
    visitors_.load(context, source_.input(), model);

    if (!explain_score_ && model.engine().ratings().feedback() == Feedback::clicks)
      print_notice("this explains a predicted count; give --score to explain a recommendation");
    const auto [total, reasons] = compute_explanation(model);
    std::vector<std::string_view> columns{"term",       "amount", "user",           "item",
                                          "similarity", "rating", "linked_through", "community"};
    const bool lists_attributes = has_attributes(model.engine());
    if (lists_attributes) columns.emplace_back("attributes");
    Table table = titles_.make_table(model.items(), columns);
    for (const auto& reason : reasons) {
      const auto& common_neighbours = reason.user ? reason.common_users : reason.common_items;
      table.add_cells(reason.term, reason.amount, reason.user, reason.item,
                      reason.user || reason.item ? std::optional(reason.similarity) : std::nullopt,
                      reason.rating, fmt::to_string(fmt::join(common_neighbours, ", ")),
                      format_community(reason.community));
      if (lists_attributes) table.add_cells(fmt::to_string(fmt::join(reason.attributes, "|")));
      titles_.add_title(table, reason.item.value_or(""));
    }
    table.add_cells("total", total, user_, item_, "", "", "", "");
    if (lists_attributes) table.add_cells("");
    titles_.add_title(table, item_);
    table.flush();
  }

 private:
  static std::string format_community(const std::optional<LinkCommunity>& link) {
    return link ? fmt::format("{} in partition {} (size {})", link->community, link->partition, link->size)
                : "";
  }

  Explanation<std::string, std::string> compute_explanation(const TextModel& model) const {
    check_argument_ids("ITEM", {&item_, 1}, model.items());
    if (const auto* const visitor = visitors_.find(user_)) {
      return explain_score_ ? visitor->explain_score(item_, options_) : visitor->explain(item_, options_);
    }
    if (visitors_.ids().size() > 0)
      throw_usage_error("--visitor has no effect, since the user \"{}\" is not in it", user_);
    check_argument_ids("USER", {&user_, 1}, model.users());
    return explain_score_ ? model.explain_score(user_, item_, options_)
                          : model.explain(user_, item_, options_);
  }

  Titles titles_;
  Visitors visitors_;
  ModelSource source_;
  std::string user_;
  std::string item_;
  ExplainOptions options_;
  bool explain_score_ = false;
};

}  // namespace

Command make_predict_command() {
  return make_command<PredictCommand>("predict", "Predict the rating of each pair");
}

Command make_recommend_command() {
  return make_command<RecommendCommand>("recommend", "List the top-n items for each user");
}

Command make_explain_command() {
  return make_command<ExplainCommand>("explain", "Decompose one rating or score into its terms");
}

}  // namespace cfcomm::cli
