// Fits the default model to a vector of structs, then predicts a rating and recommends items.

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <cfcomm/cfcomm.hpp>

struct Review {
  std::string user, film;
  float stars;
};

int main() try {
  const std::vector<Review> reviews{{"ana", "Alien", 5},   {"ana", "Solaris", 4}, {"ana", "Grease", 1},
                                    {"bo", "Alien", 5},    {"bo", "Contact", 5},  {"bo", "Solaris", 4},
                                    {"cy", "Contact", 4},  {"cy", "Gattaca", 5},  {"cy", "Alien", 4},
                                    {"dee", "Grease", 5},  {"dee", "Cabaret", 4}, {"dee", "Alien", 2},
                                    {"eve", "Cabaret", 5}, {"eve", "Grease", 4},  {"eve", "Gattaca", 2}};

  const auto ratings = cfcomm::make_ratings(reviews, &Review::user, &Review::film, &Review::stars);
  const cfcomm::Model<std::string, std::string> model = cfcomm::fit(ratings);

  const cfcomm::Prediction prediction = model.predict("ana", "Contact");
  fmt::print("ana would give Contact {:.1f} stars\n", prediction.rating);
  for (const auto& result : model.recommend("ana", {.count = 3})) {
    fmt::print("{} ({})\n", result.item, name_of(result.basis));
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
