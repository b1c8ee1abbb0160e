#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <cfcomm/predict/term.hpp>

// Both terms score by rank: decayed sums span more orders of magnitude than a float score can hold.
namespace cfcomm::detail {

struct DecayedItem {
  Index item;
  double sum;
};

/// The `max_count` items with the largest sums, ties by popularity, as a row of scores in (0, 1] by rank.
inline std::vector<Entry> score_by_rank(std::vector<DecayedItem>& items, const Training& training,
                                        std::size_t max_count) {
  const std::vector<float>& popularity = training.popularity().values;
  std::sort(items.begin(), items.end(), [&](const DecayedItem& a, const DecayedItem& b) {
    return std::tuple(a.sum, popularity[a.item], b.item) > std::tuple(b.sum, popularity[b.item], a.item);
  });
  std::vector<Entry> row(std::min(items.size(), max_count));
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = {items[i].item, 1 / static_cast<float>(i + 1)};
  std::sort(row.begin(), row.end(), [](Entry a, Entry b) { return a.index < b.index; });
  return row;
}

/// Each entry counts once, at its time, so that one user's repeats cannot make an item trend.
class TrendingBaselineTerm final : public Term {
 public:
  TrendingBaselineTerm(const Training& training, double half_life) : scores_(training.ratings().items()) {
    const RatingMatrix& ratings = training.ratings();
    const std::span<const double> times = ratings.times();
    const double latest = *std::max_element(times.begin(), times.end());
    std::vector<DecayedItem> items(ratings.items());
    Offset position = 0;
    for (Index user = 0; user < ratings.users(); ++user) {
      for (const auto [item, gain] : training.gains(Side::user, user))
        items[item] = {item, items[item].sum + gain * std::exp2((times[position++] - latest) / half_life)};
    }
    std::erase_if(items, [](const DecayedItem& item) { return item.sum == 0; });
    scores_.append(score_by_rank(items, training, max_item_count));
  }

  std::string label() const override { return "trending"; }

  void score_items(const Profile&, Workspace&, std::vector<WeightedRow>& rows) const override {
    rows.push_back({.row = scores_[0]});
  }

 private:
  static constexpr std::size_t max_item_count = 1000;  // bounds the cost of a query

  SparseRows scores_;
};

class HistoryBaselineTerm final : public Term {
 public:
  HistoryBaselineTerm(const Training& training, double half_life) : scores_(training.ratings().items()) {
    const RatingMatrix& ratings = training.ratings();
    const Gain gain = training.profiles().gain();
    std::vector<Event> events;
    std::vector<DecayedItem> items;
    for (Index user = 0; user < ratings.users(); ++user) {
      ratings.get_events(user, events);
      double latest = events.empty() ? 0 : events.front().time;
      for (const Event& event : events) latest = std::max(latest, event.time);
      items.clear();
      auto event = events.begin();
      for (const auto [item, entry_gain] : training.gains(Side::user, user)) {
        double sum = 0;
        for (; event != events.end() && event->item == item; ++event) {
          const bool is_return = ratings.feedback() == Feedback::clicks && event->value < 0;
          if (!is_return) sum += gain(event->value) * std::exp2((event->time - latest) / half_life);
        }
        if (entry_gain > 0) items.push_back({item, sum});
      }
      scores_.append(score_by_rank(items, training, items.size()));
    }
  }

  std::string label() const override { return "history"; }

  void score_items(const Profile& user, Workspace&, std::vector<WeightedRow>& rows) const override {
    rows.push_back({.row = user.index != no_index ? scores_[user.index] : user.rated});
  }

 private:
  SparseRows scores_;
};

}  // namespace cfcomm::detail
