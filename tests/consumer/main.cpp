#include <cstdlib>
#include <exception>
#include <map>
#include <string>

#include <cfcomm/cfcomm.hpp>

#include "query.hpp"

int main() try {
  const std::map<std::string, std::map<std::string, int>> ratings{{"a", {{"x", 5}, {"y", 1}}},
                                                                  {"b", {{"x", 4}, {"y", 2}, {"z", 5}}}};
  const std::string item = get_top_item(cfcomm::presets::paper().fit(ratings), "a");
  fmt::print("a should try {}\n", item);
  return item == "z" ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception&) {
  return EXIT_FAILURE;
}
