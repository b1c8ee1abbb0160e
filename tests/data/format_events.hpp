#pragma once

#include <string>
#include <vector>

#include <cfcomm/data/ratings.hpp>

namespace test {

/// Each event as "user/item=value", followed by "@time" if there are times; ordered by user, item and time.
template <class User, class Item>
std::vector<std::string> list_events(const cfcomm::Ratings<User, Item>& ratings) {
  std::vector<std::string> texts;
  std::vector<cfcomm::Event> events;
  for (cfcomm::Index user = 0; user < ratings.users().size(); ++user) {
    ratings.matrix().get_events(user, events);
    for (const auto [item, value, time] : events) {
      texts.push_back(fmt::format("{}/{}={}", ratings.users()[user], ratings.items()[item], value));
      if (ratings.matrix().has_times()) texts.back() += fmt::format("@{}", time);
    }
  }
  return texts;
}

/// `list_events`, separated by spaces.
template <class User, class Item>
std::string format_events(const cfcomm::Ratings<User, Item>& ratings) {
  std::string text;
  for (const std::string& event : list_events(ratings)) text += (text.empty() ? "" : " ") + event;
  return text;
}

}  // namespace test
