// Recommends films that nobody has watched, and to a visitor who has watched nothing, from attributes.

#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include <cfcomm/cfcomm.hpp>

namespace {

struct Film {
  std::string title;
  std::vector<std::string> genres;
  int year;
};

auto describe_films(const std::vector<Film>& films) {
  return cfcomm::make_attributes(films, &Film::title, cfcomm::attribute::category("genre", &Film::genres),
                                 cfcomm::attribute::year("decade", &Film::year));
}

}  // namespace

int main() try {
  const std::vector<std::pair<int, std::string>> views{{1, "Alien"},  {1, "Solaris"}, {2, "Alien"},
                                                       {3, "Amelie"}, {4, "Amelie"},  {4, "Chocolat"}};
  const std::vector<Film> films{{"Alien", {"science fiction", "horror"}, 1979},
                                {"Solaris", {"science fiction", "drama"}, 1972},
                                {"Stalker", {"science fiction", "drama"}, 1979},
                                {"Amelie", {"comedy", "romance"}, 2001},
                                {"Chocolat", {"romance", "drama"}, 2000}};
  const std::map<int, std::string> countries{
      {1, "country:US"}, {2, "country:US"}, {3, "country:FR"}, {4, "country:FR"}};

  const auto model = cfcomm::fit(views, {.item_attributes = describe_films(films),
                                         .user_attributes = cfcomm::make_attributes(countries)});
  const cfcomm::Pick<std::string> pick = model.recommend(1).at(0);
  fmt::print("{} ({})\n", pick.item, name_of(pick.basis));
  for (const auto& reason : model.explain_score(1, pick.item).reasons) {
    if (reason.item && !reason.predicted)
      fmt::print("  like {}: {}\n", *reason.item, fmt::join(reason.attributes, ", "));
  }

  const auto visitor = model.visitor({}).with_attributes({"country:FR"});
  fmt::print("for a visitor from France: {}\n", visitor.recommend().at(0).item);

  const std::vector<Film> new_films{{"The Thing", {"science fiction", "horror"}, 1982}};
  const auto updated = cfcomm::update(model, {.item_attributes = describe_films(new_films)});
  for (const auto& [title, similarity] : updated.similar_items("The Thing", {.count = 2})) {
    fmt::print("The Thing is like {} ({:.2f})\n", title, similarity);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
