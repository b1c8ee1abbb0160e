// Builds `Ratings` from each supported kind of container.

#include <exception>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <cfcomm/data/eigen.hpp>
#include <cfcomm/data/ratings.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/data/split.hpp>

struct Review {
  std::string user, film;
  std::optional<float> stars;  // empty: seen but unrated
};

struct Warehouse {
  std::vector<int> buyers, products;
};

template <>
struct cfcomm::RatingsAdaptor<Warehouse> {
  using UserId = int;
  using ItemId = int;
  static void read(const Warehouse& source, auto& builder) {
    for (std::size_t row = 0; row < source.buyers.size(); ++row) {
      builder.add(source.buyers[row], source.products[row]);
    }
  }
};

void print_summary(std::string_view source, const auto& ratings) {
  fmt::print("{}: {} entries, {} users, {} items\n", source, ratings.size(), ratings.users().size(),
             ratings.items().size());
}

int main() try {
  const std::vector<Review> reviews{{"ana", "Contact", 5}, {"ana", "Alien", {}}, {"bob", "Alien", 3}};
  const auto ratings = cfcomm::make_ratings(reviews, &Review::user, &Review::film, &Review::stars);
  print_summary("structs", ratings);

  const std::vector<std::tuple<int, long, double>> tuples{{1, 10, 4.5}, {2, 10, 0}};
  print_summary("tuples", cfcomm::make_ratings(tuples, {.unrated = 0}));

  const std::map<std::string, std::map<int, float>> nested{{"ana", {{1, 4.0F}, {2, 5.0F}}}};
  print_summary("nested maps", cfcomm::make_ratings(nested));

  const Eigen::Matrix2f dense{{5, cfcomm::unrated}, {0, 3}};
  print_summary("dense matrix", cfcomm::make_ratings(dense));
  print_summary("sparse matrix",
                cfcomm::make_ratings(cfcomm::to_eigen(ratings.matrix().rated(cfcomm::Side::user))));

  const std::vector<int> offsets{0, 2, 3};
  const std::vector<int> columns{0, 7, 7};
  const std::vector<double> values{4, 2, 5};
  print_summary("CSR arrays", cfcomm::make_ratings(cfcomm::Csr(offsets, columns, values)));

  print_summary("user-defined container", cfcomm::make_ratings(Warehouse{{1, 1, 2}, {7, 8, 7}}));

  cfcomm::RatingsBuilder<std::string, int> builder;
  builder.add("ana", 7, 4.5);
  builder.add("bob", 7, std::nullopt);
  print_summary("builder", builder.build());

  std::istringstream file("Film;Kunde;Note\nContact;ana;4,5\nAlien;bob;3\n");
  print_summary("text",
                cfcomm::read_ratings(file, {.columns = {.user = "Kunde", .item = "Film", .rating = 3}}));

  for (const auto& [train, test] : cfcomm::k_fold(ratings, {.folds = 3, .seed = 1}))
    print_summary("fold", train);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
