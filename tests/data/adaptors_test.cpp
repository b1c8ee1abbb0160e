#include <cstdint>
#include <iterator>
#include <map>
#include <ranges>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <cfcomm/core/graph.hpp>
#include <cfcomm/data/eigen.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "data/format_events.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace adaptors_test {

struct Review {
  int user = 0;
  int item = 0;
  float stars = 0;
};

std::istream& operator>>(std::istream& stream, Review& review) {
  return stream >> review.user >> review.item >> review.stars;
}

/// A single-pass range.
struct Cursor {
  std::istringstream text;
  auto begin() { return std::istream_iterator<Review>(text); }
  static auto end() { return std::istream_iterator<Review>(); }
};

struct Queue {
  std::vector<Review> pending;
};

}  // namespace adaptors_test

template <>
struct cfcomm::RatingsAdaptor<adaptors_test::Queue> {
  using UserId = int;
  using ItemId = int;
  static void read(adaptors_test::Queue& queue, auto& builder) {
    for (; !queue.pending.empty(); queue.pending.pop_back())
      builder.add(queue.pending.back().user, queue.pending.back().item, queue.pending.back().stars);
  }
};

namespace adaptors_test {

using namespace cfcomm;

template <class User, class Item>
std::string format_predictions(const Ratings<User, Item>& ratings) {
  const auto model = presets::textbook().fit(ratings, {.threads = 1});
  std::string text = test::format_events(ratings);
  for (const User& user : ratings.users().ids()) {
    for (const Item& item : ratings.items().ids())
      text += fmt::format("{} ", model.predict(user, item).rating);
  }
  return text;
}

TEST_CASE("the same ratings give the same model through every adaptor") {
  SparseRows rows(14);  // with an empty row, and stored zeros
  rows.append({});
  std::vector<Review> reviews;
  const RatingMatrix random = test::random_matrix(12, 14, 0.4, 3);
  for (Index user = 0; user < random.users(); ++user) {
    std::vector<Entry> row;
    for (const auto [item, value] : random.seen(Side::user)[user]) {
      row.push_back({item, value - 1});
      reviews.push_back({static_cast<int>(user) + 1, static_cast<int>(item), value - 1});
    }
    rows.append(row);
  }
  std::vector<std::tuple<std::string, std::string, double>> tuples;
  std::unordered_map<int, std::map<int, float>> nested;
  Eigen::MatrixXf dense = Eigen::MatrixXf::Constant(13, 14, unrated);
  Eigen::SparseMatrix<double> uncompressed(13, 14);
  std::string text;
  for (const auto [user, item, stars] : reviews) {
    tuples.emplace_back(std::to_string(user), std::to_string(item), stars);
    uncompressed.insert(user, item) = dense(user, item) = nested[user][item] = stars;
    text += fmt::format("{} {} {}\n", user, item, stars);
  }
  const auto by_row = to_eigen(rows);
  const Eigen::Map<const Eigen::SparseMatrix<float, Eigen::RowMajor>> map(
      13, 14, by_row.nonZeros(), by_row.outerIndexPtr(), by_row.innerIndexPtr(), by_row.valuePtr());
  const Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> array = dense;

  const std::string expected =
      format_predictions(make_ratings(reviews, &Review::user, &Review::item, &Review::stars));
  CHECK(format_predictions(make_ratings(tuples)) == expected);
  CHECK(format_predictions(make_ratings(nested)) == expected);
  CHECK(format_predictions(make_ratings(by_row)) == expected);
  CHECK(format_predictions(make_ratings(
            to_eigen<Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>>(rows))) == expected);
  CHECK(format_predictions(make_ratings(uncompressed)) == expected);
  CHECK(format_predictions(make_ratings(map)) == expected);
  CHECK(format_predictions(make_ratings(dense)) == expected);
  CHECK(format_predictions(make_ratings(array)) == expected);
  CHECK(format_predictions(make_ratings(Eigen::Map<const Eigen::MatrixXf>(dense.data(), 13, 14))) ==
        expected);
  CHECK(format_predictions(make_ratings(Csr(rows.offsets(), rows.indices(), rows.values()))) == expected);
  CHECK(format_predictions(make_ratings(Cursor{std::istringstream(text)}, &Review::user, &Review::item,
                                        [](const Review& review) { return review.stars; })) == expected);
  CHECK(format_predictions(make_ratings(Queue{reviews})) == expected);
  std::istringstream stream(text);
  CHECK(format_predictions(make_ratings(std::views::istream<Review>(stream) |
                                        std::views::transform([](const Review& review) {
                                          return std::tuple(review.user, review.item, review.stars);
                                        }))) == expected);
}

TEST_CASE("make_ratings evaluates an Eigen expression once") {
  Eigen::MatrixXf dense(3, 3);
  dense << 1, 0, 2, 0, 1, 0, 1, 0, 0;
  const Eigen::SparseMatrix<float> sparse = dense.sparseView();
  int call_count = 0;
  const auto count_call = [&](float value) {
    ++call_count;
    return value;
  };
  const Eigen::SparseMatrix<float> product = sparse.unaryExpr(count_call) * sparse;
  const int expected_count = std::exchange(call_count, 0);
  CHECK(test::format_events(make_ratings(sparse.unaryExpr(count_call) * sparse)) ==
        test::format_events(make_ratings(product)));
  CHECK(call_count == expected_count);

  call_count = 0;
  CHECK(make_ratings(dense.unaryExpr(count_call) * dense).find(0, 0) == 3.0F);
  CHECK(call_count == 9);
}

TEST_CASE("make_ratings rejects a Csr with invalid offsets") {
  const std::vector<int> columns{0, 1};
  const std::vector<float> values{1, 2};
  for (const std::vector<int>& offsets : {std::vector<int>{}, {1, 2}, {0, 3}, {0, 5, 2}}) {
    CHECK_THROWS_WITH(make_ratings(Csr(offsets, columns, values)),
                      test::contains_text("offsets must be non-decreasing"));
  }
}

TEST_CASE("to_eigen copies a graph if the index type is wide enough") {
  const auto matrix = to_eigen(Graph::from_edges(3, {{0, 2, 0.5F}}));
  CHECK(matrix.nonZeros() == 2);
  CHECK(matrix.coeff(2, 0) == 0.5F);
  using Narrow = Eigen::SparseMatrix<float, Eigen::RowMajor, std::int16_t>;
  CHECK_THROWS_WITH(to_eigen<Narrow>(SparseRows(40'000)), test::contains_text("wider index type"));
}

}  // namespace adaptors_test
