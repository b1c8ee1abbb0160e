#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/ratings.hpp>

#include "data/format_events.hpp"
#include "support/test.hpp"

namespace ids_test {

using namespace cfcomm;
using test::capture_error;
using test::contains_text;
using Strings = std::vector<std::string>;

constexpr std::int64_t wraps_to_7 = (std::int64_t{1} << 32U) + 7;

IdMap<std::string> make_map(Strings ids) {
  std::vector<Index> index_map;
  return detail::build_sorted_id_map(std::move(ids), index_map);
}

TEST_CASE("string ids are ordered by length and then by byte, and integer ids by value") {
  CHECK(std::ranges::equal(make_map({"10", "2", "007", "\xC3", "7", "2"}).ids(),
                           Strings{"2", "7", "\xC3", "10", "007"}));
  const std::int64_t large = std::int64_t{1} << 53U;
  const std::vector<std::pair<std::int64_t, short>> pairs{{large + 1, 1}, {large, -1}, {-5, 1}, {large, 1}};
  CHECK(test::format_events(make_ratings(pairs)) ==
        "-5/1=1 9007199254740992/-1=1 9007199254740992/1=1 9007199254740993/1=1");
}

TEST_CASE("IdMap distinguishes ids that differ in one byte, at every length") {
  Strings ids;
  for (const std::size_t size : {0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U, 9U, 16U, 17U, 254U, 255U, 256U}) {
    ids.emplace_back(size, '\0');
    for (std::size_t i = 0; i < size; ++i) ids.push_back(std::string(size, '\0').replace(i, 1, "\xFF"));
  }
  const IdMap<std::string> map = make_map(ids);
  REQUIRE(map.size() == ids.size());
  for (Index index = 0; index < map.size(); ++index) REQUIRE(map.find(map[index]) == index);
  CHECK(map.find("unknown") == no_index);
}

TEST_CASE("IdMap rejects unsorted ids, and Ratings a wrong number of ids") {
  CHECK_THROWS_WITH(IdMap<int>({1, 3, 3}), contains_text("\"3\" follows \"3\""));
  CHECK(capture_error([] { return Ratings<int, int>(IdMap<int>({1, 2}), {}, {}); }).code() ==
        ErrorCode::id_mismatch);
}

TEST_CASE("integer ids are serialized in little-endian order") {
  CHECK(IdTraits<std::int16_t>::to_bytes(-2) == "\xFE\xFF");
  CHECK(IdTraits<std::int16_t>::from_bytes("\xFE\xFF") == -2);
  CHECK(IdTraits<std::uint64_t>::name() == "uint64");
  CHECK(IdTraits<std::int8_t>::text(65) == "65");
  CHECK_THROWS_WITH(IdTraits<std::int32_t>::from_bytes("abc"), contains_text("has 4 bytes, got 3"));
}

TEST_CASE("an integer outside the range of the id type is an unknown id") {
  const IdMap<int> signed_ids({-1, 7});
  CHECK(signed_ids.find(std::int64_t{7}) == 1);
  CHECK(signed_ids.find(std::int8_t{-1}) == 0);
  CHECK(signed_ids.find(wraps_to_7) == no_index);
  CHECK(signed_ids.find(std::numeric_limits<unsigned>::max()) == no_index);
  CHECK(signed_ids.find(std::numeric_limits<std::uint64_t>::max()) == no_index);
  const IdMap<std::uint64_t> unsigned_ids({0, std::numeric_limits<std::uint64_t>::max()});
  CHECK(unsigned_ids.find(0) == 0);
  CHECK(unsigned_ids.find(-1) == no_index);

  enum Key : std::int64_t { narrow_key = 7, wide_key = wraps_to_7 };
  CHECK(signed_ids.find(narrow_key) == 1);
  CHECK(signed_ids.find(wide_key) == no_index);
  static_assert(!std::is_convertible_v<double, IdView<int>> && !std::is_convertible_v<float, IdView<long>>);
}

TEST_CASE("RatingsBuilder rejects an id that does not fit, and keeps nothing of its row") {
  RatingsBuilder<int, unsigned> builder;
  builder.add(std::int64_t{1}, 2, 3);
  const Error error = capture_error([&] { builder.add(wraps_to_7, 1, 5); });
  CHECK(error.code() == ErrorCode::id_mismatch);
  CHECK_THAT(error.cause(), contains_text("4294967303"));
  CHECK_THAT(capture_error([&] { builder.add(9, -1); }).cause(), contains_text("-1"));
  const auto ratings = builder.build();
  CHECK(test::format_events(ratings) == "1/2=3");
  CHECK(ratings.users().size() == 1);
}

TEST_CASE("check_id_spelling names the spelling in which two sets of ids differ") {
  const auto check_mismatch = [](const Strings& a, const Strings& b, const std::string& spelling) {
    for (const auto& sets : {std::pair(a, b), std::pair(b, a)}) {
      const Error error =
          capture_error([&] { check_id_spelling(make_map(sets.first), sets.second, "the ids"); });
      CHECK(error.code() == ErrorCode::id_mismatch);
      CHECK_THAT(error.cause(), contains_text(spelling));
    }
  };
  check_mismatch({"1", "2", "3"}, {"1.0", "3.00"}, "zero fraction");
  check_mismatch({"-1", "2", "3"}, {"-1.0", "2", "3"}, "zero fraction");
  check_mismatch({"7", "8", "100"}, {"007", "008", "100"}, "leading zeros");
  check_mismatch({"ab", "cd"}, {"AB", "Cd"}, "letter case");
  check_mismatch({"ab", "cd"}, {"ab  ", "'cd'"}, "padding");
  check_mismatch({"100000", "1250000"}, {"1e+05", "1.25E6"}, "exponent");

  Strings padded;
  Strings unpadded;
  for (int id = 70; id < 200; ++id) {
    padded.push_back(fmt::format("{:03}", id));
    unpadded.push_back(fmt::to_string(id));
  }
  check_mismatch(padded, unpadded, "leading zeros");
}

TEST_CASE("check_id_spelling accepts new ids, and ids that both sets distinguish") {
  const IdMap<std::string> known = make_map({"7", "8", "9", "1.5", "ab"});
  for (const Strings& ids :
       {Strings{}, {"10", "11"}, {"7", "007"}, {"007", "8", "9"}, {"1.50"}, {"AB", "x", "y"}, {"", "0", "e"}})
    CHECK_NOTHROW(check_id_spelling(known, ids, "the ids"));
}

TEST_CASE("IdMap::append keeps every index, and adds each new id once") {
  const IdMap<std::string> sorted(Strings{"b", "d"});
  const IdMap<std::string> first = sorted.append(Strings{"c", "b", "a", "c"});
  const IdMap<std::string> second = first.append(Strings{"a", "e"});
  CHECK(std::ranges::equal(first.ids(), Strings{"b", "d", "c", "a"}));
  CHECK(first.find("e") == no_index);
  CHECK(second.sorted_count() == 2);
  for (Index index = 0; index < 5; ++index) CHECK(second.find(second[index]) == index);
  CHECK(first.append(Strings{"a", "d"}).shares_memory_with(first));
  CHECK_FALSE(second.shares_memory_with(first));
}

}  // namespace ids_test
