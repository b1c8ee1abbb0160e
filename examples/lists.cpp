// Lists for a product page: an attribute filter, a cap per brand, diversity and boosts, and what they cost.

#include <cstdio>
#include <exception>
#include <string>

#include <cfcomm/cfcomm.hpp>

int main() try {
  const auto purchases =
      cfcomm::generate({.users = 300, .items = 200, .ratings = 5000, .values = cfcomm::Values::clicks});
  cfcomm::AttributesBuilder<std::string> catalogue;
  for (const std::string& item : purchases.items().ids()) {
    catalogue.add(item, fmt::format("brand:{}", std::stoi(item) % 12));
    catalogue.add(item, std::stoi(item) % 5 == 0 ? "stock:out" : "stock:in");
  }
  const auto [train, test] = cfcomm::holdout(purchases);
  const auto model = cfcomm::fit(train, {.item_attributes = catalogue.build()});

  const cfcomm::Boosts promoted(model.items(), {{"17", 2.0}, {"33", 1.5}});
  const cfcomm::ListOptions<std::string> options{.attributes = {.none_of = {"stock:out"}},
                                                 .max_per_group = 2,
                                                 .group_by = "brand",
                                                 .diversity = 0.2,
                                                 .boosts = &promoted};
  for (const auto& pick : model.recommend("1", options)) fmt::print("{} ({:.3f})\n", pick.item, pick.score);

  const auto recommend = [&](const std::string& user) { return model.recommend(user, options); };
  fmt::print("\nwith the options, then without:\n{}\n", cfcomm::compare(recommend, model, test));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
