#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/generate.hpp>

#include "data/format_events.hpp"
#include "support/test.hpp"

namespace generate_test {

using namespace cfcomm;
using test::capture_error;
using test::list_events;

TEST_CASE("generate produces exactly the requested number of ratings, up to a full matrix") {
  for (const Offset count : {1U, 29U, 30U, 300U, 599U, 600U}) {
    const auto ratings =
        generate<int>({.users = 30, .items = 20, .ratings = count, .groups = 25, .user_skew = 3});
    CHECK(ratings.size() == count);
    CHECK_NOTHROW(ratings.matrix().seen(Side::user).check());
  }
  CHECK(capture_error([] { return generate({.users = 30, .items = 20, .ratings = 601}); }).option() ==
        "ratings");
  CHECK(capture_error([] { return generate<signed char>({.items = 100, .ratings = 10}); }).option() ==
        "users");
}

TEST_CASE("generate depends on the seed, but not on the thread count", "[threads]") {
  const auto expected = list_events(generate({.ratings = 4000}, {.threads = 1}));
  CHECK(list_events(generate({.ratings = 4000}, {.threads = 7})) == expected);
  CHECK(list_events(generate({.ratings = 4000, .seed = 1})) != expected);
}

TEST_CASE("generated ratings have long tails, taste groups and the requested kind of value") {
  const auto ratings = generate<int>();
  CHECK(ratings.matrix().scale() == Scale{1, 5, 1});
  CHECK(statistics(ratings.matrix()).tail.user.head_share > 0.5);
  CHECK(statistics(ratings.matrix()).tail.item.head_share > 0.5);
  Offset same_group_count = 0;  // an eighth of the entries without groups
  for (Index user = 0; user < ratings.users().size(); ++user) {
    for (const Index item : ratings.matrix().seen(Side::user)[user].indices)
      same_group_count += ratings.users()[user] % 8 == ratings.items()[item] % 8 ? 1U : 0U;
  }
  CHECK(same_group_count > ratings.size() / 2);
  CHECK(generate({.ratings = 2000, .values = Values::continuous}).matrix().scale().step == 0);
  CHECK(generate({.ratings = 2000, .values = Values::clicks}).matrix().feedback() == Feedback::clicks);
}

}  // namespace generate_test
