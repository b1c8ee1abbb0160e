// Reads the settings that the default fit estimates, overrides one, and adds known social links.

#include <cstdio>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/presets/fit.hpp>

int main() try {
  const auto ratings = cfcomm::generate({.users = 300, .items = 200, .ratings = 4000});

  cfcomm::Settings settings = cfcomm::presets::standard().settings(ratings);
  for (const auto& [name, weights, damping] : settings.terms) {
    fmt::print("{}: rating {:.3g}, ranking {:.3g}, damping {}\n", name, weights.rating, weights.ranking,
               damping);
  }
  settings.prior.discount = 0.5;  // ranks popular items lower
  const auto discounted = cfcomm::fit(ratings, {.settings = settings});

  const std::vector<std::pair<std::string, std::string>> follows{{"1", "9"}, {"1", "17"}, {"2", "10"}};
  const auto social = cfcomm::fit(ratings, {.known_links = cfcomm::KnownLinks(ratings.users(), follows)});

  fmt::print("top item for user 1: {} with the discount, {} with social links\n",
             discounted.recommend("1").front().item, social.recommend("1").front().item);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
