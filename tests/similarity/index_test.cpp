#include <algorithm>
#include <stop_token>
#include <thread>
#include <vector>

#include <cfcomm/similarity/similarity_graph.hpp>

#include "reference/similarity.hpp"
#include "similarity/cases.hpp"
#include "support/allocation.hpp"
#include "support/test.hpp"

namespace similarity_index_test {

using namespace cfcomm;
using namespace similarity_cases;
using similarity::Cosine;
using similarity::Pearson;

TEMPLATE_TEST_CASE("a fold-in profile matches the reference implementation, even off the scale", "[kernel]",
                   Cosine, Pearson) {
  const float value = GENERATE(4.0F, 3.3F, 2.5F, 900.0F, -5.0F);
  const Profiles profiles = make_long_tailed_profiles(100, 20, ValueKind::stars, 8);
  const OwnedRow ratings{{0, 3, 6, 13, 19}, {5, 1, value, 2, 4}};
  const Profile fold_in_profile = profiles.make_fold_in_profile(Side::user, ratings.view(), ratings.view());
  std::vector<double> expected(100);
  for (Index user = 0; user < 100; ++user) {
    expected[user] = reference::compute_similarity(TestType{}, {}, ratings.view(),
                                                   profiles.get_profile(Side::user, user).rated);
  }

  const SimilarityIndex index = SimilarityGraph(TestType{}, {.neighbours = 6}).index(profiles);
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  std::vector<Entry> top_k;
  index.row(fold_in_profile, workspace, row);
  index.best(fold_in_profile, workspace, top_k);
  CHECK(compute_max_error(to_dense(row, 100), expected) < 1e-5);
  CHECK(top_k.size() == 6);
  CHECK(top_k == select_top_k(row, 6));
}

TEST_CASE("an empty profile has an empty row, and an out-of-range column is an error") {
  const Profiles profiles = make_long_tailed_profiles(30, 20, ValueKind::stars);
  const SimilarityIndex index = SimilarityGraph{}.index(profiles);
  SimilarityWorkspace workspace;
  std::vector<Entry> row{{1, 1}};
  index.best(profiles.get_profile(Side::user, no_index), workspace, row);
  CHECK(row.empty());
  const OwnedRow out_of_range{{20}, {5}};
  const Error error = test::capture_error(
      [&] { index.row({.seen = out_of_range.view(), .rated = out_of_range.view()}, workspace, row); });
  CHECK(error.code() == ErrorCode::invalid_input);
}

TEST_CASE("for_each_incoming returns the same rows as incoming") {
  const Profiles profiles = make_long_tailed_profiles(80, 30, ValueKind::stars);
  const SimilarityIndex index = SimilarityGraph(similarity::RP3beta{}).index(profiles);
  const std::vector<Index> users{5, 70, 0, 33};
  std::size_t call_count = 0;
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  index.for_each_incoming(users, {.threads = 1},
                          [&](unsigned, std::size_t i, std::span<const Entry> streamed) {
                            index.incoming(profiles.get_profile(Side::user, users[i]), workspace, row);
                            CHECK(std::ranges::equal(streamed, row));
                            ++call_count;
                          });
  CHECK(call_count == users.size());
}

TEST_CASE("incoming_from returns the incoming similarities of the given rows, regardless of column_limit") {
  const Profiles profiles = make_long_tailed_profiles(80, 30, ValueKind::stars, 8);
  const Profile profile = profiles.get_profile(Side::user, 5);
  const SimilarityIndex exact(profiles, Side::user, similarity::AsymmetricCosine{});
  const SimilarityIndex limited(profiles, Side::user, similarity::AsymmetricCosine{}, {.column_limit = 2});
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  exact.incoming(profile, workspace, row);
  const std::vector<float> expected = to_dense(row, 80);
  CHECK(std::ranges::equal(limited.incoming_from(std::vector<Index>{70, 0, 33}, profile, workspace),
                           std::vector{expected[70], expected[0], expected[33]}));
}

TEST_CASE("an index remains usable after prepare is cancelled") {
  const Profiles profiles = make_long_tailed_profiles(80, 30, ValueKind::stars);
  const SimilarityIndex index = SimilarityGraph{}.index(profiles);
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_AS(index.prepare({.stop = source.get_token()}), Cancelled);
  CHECK(index.build() == SimilarityGraph{}.build(profiles));
}

/// Builds the graph with one `best` query per row.
SparseRows compute_top_k_rows(const SimilarityIndex& index, SimilarityWorkspace& workspace) {
  SparseRows rows(index.size());
  std::vector<Entry> row;
  for (Index node = 0; node < index.size(); ++node) {
    index.best(index.profiles().get_profile(index.side(), node), workspace, row);
    rows.append(row);
  }
  return rows;
}

std::vector<SimilarityIndex> make_varied_indexes() {
  return {{make_long_tailed_profiles(200, 90, ValueKind::stars), Side::user, Pearson{}, {.neighbours = 5}},
          {make_long_tailed_profiles(60, 300, ValueKind::continuous), Side::item, Cosine{}},
          {make_long_tailed_profiles(150, 20, ValueKind::half_stars),
           Side::user,
           Cosine{},
           {.neighbours = 2, .shrinkage = 1, .column_limit = 8}},
          {make_long_tailed_profiles(90, 70, ValueKind::stars), Side::user, Cosine{}}};
}

TEST_CASE("threads can share indexes, and one workspace can serve several indexes", "[threads]") {
  const std::vector<SimilarityIndex> indexes = make_varied_indexes();
  std::vector<std::vector<SparseRows>> results(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) {
      threads.emplace_back([&] {
        SimilarityWorkspace workspace;
        for (const SimilarityIndex& index : indexes) result.push_back(compute_top_k_rows(index, workspace));
      });
    }
  }
  for (const auto& result : results) {
    for (std::size_t i = 0; i < indexes.size(); ++i) CHECK(indexes[i].build() == result[i]);
  }
}

TEST_CASE("repeated queries with one workspace do not allocate") {
  const std::vector<SimilarityIndex> indexes = make_varied_indexes();
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  const auto query_all_rows = [&] {
    for (const SimilarityIndex& index : indexes) {
      for (Index node = 0; node < index.size(); ++node) {
        index.row(index.profiles().get_profile(index.side(), node), workspace, row);
        index.best(index.profiles().get_profile(index.side(), node), workspace, row);
      }
    }
  };
  query_all_rows();
  const std::size_t before = test::get_allocation_statistics().bytes;
  query_all_rows();
  const std::size_t after = test::get_allocation_statistics().bytes;
  CHECK(after == before);
}

}  // namespace similarity_index_test
