#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/model/visitor.hpp>

#include "attribute_flags.hpp"
#include "id_checks.hpp"
#include "input_flags.hpp"
#include "model_io.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {

/// `--visitor`: fold-in users, whose queries are answered from files of their ratings and attributes without
/// a refit.
class Visitors {
 public:
  using TextVisitor = Visitor<std::string, std::string>;

  explicit Visitors(Flags& flags) {
    flags.add_input_file("--visitor", path_, "Ratings or events of fold-in users");
    attribute_file_.add_flags(flags, "visitor", Side::user, "Attributes of fold-in users");
    flags.add_switch("--keep-history", keeps_history_, "Add --visitor to a known user's stored events");
  }

  /// Reads the files of the flags that were given.
  void load(const Context& context, const InputFlags& input, const TextModel& model) {
    const TextAttributes attributes = attribute_file_.load_matching(context, model.engine());
    if (path_.empty() && !attribute_file_.is_given())
      return context.flags().reject_flags({"--keep-history"}, "without --visitor or --visitor-attributes");
    TextRatings ratings;
    if (!path_.empty()) ratings = input.load_matching_ratings(context, path_, get_training_ratings(model));
    check_file_ids("--visitor", ratings.items().ids(), model.items());
    report_unknown_names(attributes.table().names(), model.engine().attributes(Side::user).names());
    std::vector<std::string> ids(std::from_range, ratings.users().ids());
    ids.append_range(attributes.ids().ids());
    std::ranges::sort(ids, IdTraits<std::string>::less);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    ids_ = TextIds(std::move(ids));
    for (const std::string& id : ids_.ids()) {
      std::vector<SessionEvent> session;
      if (const Index user = ratings.users().find(id); user != no_index)
        session = collect_session(ratings, user, model.engine().reference_time().value_or(0));
      const TextVisitor visitor = keeps_history_ ? model.visitor(id, session) : model.visitor(session);
      visitors_.push_back(attributes.ids().find(id) != no_index ? visitor.with_attributes(attributes.find(id))
                                                                : visitor);
    }
  }

  /// The users of both files.
  const TextIds& ids() const { return ids_; }

  /// Returns null if `user` is in neither file.
  const TextVisitor* find(std::string_view user) const {
    const Index index = visitors_.empty() ? no_index : ids_.find(user);
    return index != no_index ? &visitors_[index] : nullptr;
  }

 private:
  using SessionEvent = std::tuple<std::string_view, std::optional<float>, double>;

  static void report_unknown_names(const TextIds& names, const TextIds& known_names) {
    const auto is_unknown = [&](const std::string& name) { return known_names.find(name) == no_index; };
    if (const auto first = std::ranges::find_if(names.ids(), is_unknown); first != names.ids().end()) {
      print_notice("--visitor-attributes: {} of {} attributes unknown, such as {:?}",
                   std::ranges::count_if(names.ids(), is_unknown), names.size(), *first);
    }
  }

  /// Rows without times are simultaneous, at `default_time`, because no result depends on row order.
  static std::vector<SessionEvent> collect_session(const TextRatings& ratings, Index user,
                                                   double default_time) {
    const RatingMatrix& matrix = ratings.matrix();
    std::vector<Event> events;
    matrix.get_events(user, events);
    std::vector<SessionEvent> session;
    for (const auto [item, value] : matrix.seen(Side::user)[user]) {
      const auto item_events = std::ranges::equal_range(events, item, {}, &Event::item);
      float sum = 0;
      for (const Event& event : item_events) sum += event.value;
      // A visitor sums counts, so a rating, a dislike and the result of --repeated are passed as merged.
      const bool is_sum =
          matrix.feedback() == Feedback::clicks && value > 0 && std::abs(sum - value) <= 1e-4F * value;
      for (const Event& event : is_sum ? std::span(item_events) : std::span(item_events).last(1)) {
        const float weight = is_sum ? event.value : value;
        session.emplace_back(ratings.items()[item], is_rated(weight) ? std::optional(weight) : std::nullopt,
                             matrix.has_times() ? event.time : default_time);
      }
    }
    return session;
  }

  std::string path_;
  AttributeFile attribute_file_;
  bool keeps_history_ = false;
  TextIds ids_;
  std::vector<TextVisitor> visitors_;
};

}  // namespace cfcomm::cli
