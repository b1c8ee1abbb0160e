#pragma once

#include <cstdint>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/ratings.hpp>

namespace test {

struct Purchase {
  int user;
  int item;
  double time;
};

using Purchases = std::vector<Purchase>;

inline cfcomm::Ratings<int, int> make_purchase_ratings(const Purchases& purchases) {
  cfcomm::RatingsBuilder<int, int> builder({.feedback = cfcomm::Feedback::clicks});
  for (const auto& [user, item, time] : purchases) builder.add(user, item, 1, time);
  return builder.build();
}

inline constexpr int shop_user_count = 120;
inline constexpr int shop_item_count = 80;
inline constexpr int first_fashion_item = 60;

/// 2,400 purchases at the times 0, 1, ..., in visits of four. Each is the user's staple, the current fashion
/// item, or the successor of the user's previous regular item. The last fashion item is 79.
inline Purchases generate_purchases(std::uint64_t seed = 1) {
  constexpr int purchase_count = 2400;
  cfcomm::detail::Random random(seed);
  const auto draw_below = [&](int bound) {
    return static_cast<int>(random.draw_below(static_cast<cfcomm::Index>(bound)));
  };
  Purchases purchases;
  while (purchases.size() < purchase_count) {
    const int user = draw_below(shop_user_count);
    int regular_item = draw_below(first_fashion_item);
    for (int i = 0; i < 4; ++i) {
      const auto time = static_cast<int>(purchases.size());
      const int fashion_item =
          first_fashion_item + time * (shop_item_count - first_fashion_item) / purchase_count;
      const int kind = draw_below(5);
      if (kind > 1) regular_item = (regular_item + 1) % first_fashion_item;
      const int item = kind == 0 ? user % first_fashion_item : kind == 1 ? fashion_item : regular_item;
      purchases.push_back({user, item, static_cast<double>(time)});
    }
  }
  return purchases;
}

}  // namespace test
