// expect: needs projections for user, item and rating, or a cfcomm::RatingsAdaptor
#include <vector>

#include <cfcomm/data/ratings.hpp>

struct Review {
  int who, film, stars;
};

int main() { cfcomm::make_ratings(std::vector<Review>()); }
