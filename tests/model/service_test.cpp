#include <cstdlib>
#include <new>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <cfcomm/model/update.hpp>

#include "support/allocation.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/subprocess.hpp"
#include "support/test.hpp"

namespace service_test {

using namespace cfcomm;

auto run_all_queries(const test::Model& model) {
  return std::tuple(model.recommend_all({}, {.threads = 1}), model.predict("2", "5"),
                    model.predict_batch({{"2", "5"}}, {}, {.threads = 1}), model.explain("2", "5").total,
                    model.explain_score("2", "5").total, model.similar_items("1"), model.audience("1"),
                    model.community("2"), model.visitor({{"20", 5}, {"23", 4}}).recommend());
}

TEST_CASE("every query works in an atexit handler, after the thread-local workspace is destroyed") {
  const int status = test::run_in_child([]() -> int {
    static const test::Model model =
        test::make_linked_blend().fit(test::make_sparse_ratings(), {.threads = 1});
    static const auto expected = run_all_queries(model);
    if (std::atexit([] { std::_Exit(run_all_queries(model) == expected ? 0 : 1); }) != 0) return 2;
    std::exit(3);
  });
  CHECK(status == 0);
}

TEST_CASE("concurrent queries during an update give the serial results", "[threads]") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  std::vector<decltype(run_all_queries(model))> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = run_all_queries(model); });
    CHECK(update(model, {.add = make_ratings(test::Rows{{"new", "1", 5}})}).users().size() ==
          model.users().size() + 1);
  }
  for (const auto& result : results) CHECK(result == run_all_queries(model));
}

TEST_CASE("a query with a warm workspace allocates nothing proportional to the catalogue") {
  const test::Model model =
      test::make_linked_blend().fit(generate({.users = 4000, .items = 20'000, .ratings = 12'000}));
  REQUIRE(model.items().size() > 4000);
  const IdSet stock(model.items(), model.items().ids());
  Workspace workspace;
  const auto run_queries = [&] {
    return model.recommend("7", {.allow_set = &stock, .workspace = &workspace}).size() +
           model.predict("7", "9").support + model.visitor({{"20", 5}, {"23", 4}}).recommend().size() +
           model.similar_items("1").size() + model.audience("1").size();
  };
  const std::size_t cold = run_queries();
  test::get_allocation_statistics().bytes = 0;
  const std::size_t warm = run_queries();
  CHECK(test::get_allocation_statistics().bytes < 4000);
  CHECK(warm == cold);
}

TEST_CASE("an allocation failure at any point propagates and leaks nothing") {
  const test::Ratings ratings = generate({.users = 12, .items = 12, .ratings = 40});
  const Blend blend = test::make_linked_blend();
  const Changes<std::string, std::string> changes{.add = make_ratings(test::Rows{{"new", "1", 5}})};
  const auto fit_update_and_query = [&](Workspace& workspace) {
    const test::Model model = update(blend.fit(ratings, {.threads = 1}), changes, {.threads = 1});
    return model.visitor({{"2", 5}}).recommend({.workspace = &workspace});
  };
  Workspace fresh;
  const auto expected = fit_update_and_query(fresh);
  std::size_t failure_count = 0;
  for (bool failed = true; failed; ++failure_count) {
    const std::ptrdiff_t live = test::get_allocation_statistics().live;
    bool recovered = false;
    {
      Workspace workspace;
      test::get_allocation_statistics().fail_at = 1 + failure_count * 3;
      try {
        fit_update_and_query(workspace);
        failed = false;
      } catch (const std::bad_alloc&) {
        failed = true;
      }
      test::get_allocation_statistics().fail_at = 0;
      recovered = fit_update_and_query(workspace) == expected;
    }
    const std::ptrdiff_t leaked = test::get_allocation_statistics().live - live;
    REQUIRE(leaked == 0);
    REQUIRE(recovered);
  }
  CHECK(failure_count > 100);
}

struct ThrowingMeasure : similarity::Cosine {
  static double transform(const Cell& /*cell*/) { throw std::logic_error("from the policy"); }
};

TEST_CASE("an exception from a policy or a callback propagates to the caller", "[threads]") {
  const test::Ratings ratings = test::make_sparse_ratings();
  CHECK_THROWS_WITH(
      (Pipeline{SimilarityGraph{ThrowingMeasure{}}, UserKNNPredictor{}}.fit(ratings, {.threads = 3})),
      "from the policy");
  const auto progress = [](const Progress&) { throw std::logic_error("from the callback"); };
  CHECK_THROWS_WITH(presets::paper().fit(ratings, {.threads = 3, .progress = progress}), "from the callback");
}

TEST_CASE("each stage of a fit reports progress and can be cancelled", "[threads]") {
  const std::string stage = GENERATE("similarity", "communities", "links");
  std::stop_source source;
  const auto progress = [&](const Progress& report) {
    if (report.stage == stage) source.request_stop();
  };
  CHECK_THROWS_AS(
      test::make_linked_blend().fit(test::make_sparse_ratings(),
                                    {.threads = 2, .stop = source.get_token(), .progress = progress}),
      Cancelled);
}

TEST_CASE("load_model, prepare and update can be cancelled") {
  const test::TemporaryDirectory directory;
  save_model(test::make_linked_blend().fit(test::make_sparse_ratings()), directory / "model");
  std::stop_source source;
  source.request_stop();
  const Execution stopped{.stop = source.get_token()};
  CHECK_THROWS_AS((load_model<std::string, std::string>(directory / "model", stopped)), Cancelled);
  const auto model = load_model<std::string, std::string>(directory / "model");
  CHECK_THROWS_AS(model.prepare(stopped), Cancelled);
  CHECK_THROWS_AS(update(model, {.add = make_ratings(test::Rows{{"new", "1", 5}})}, stopped), Cancelled);
  model.prepare();
  CHECK_NOTHROW(model.prepare(stopped));
}

}  // namespace service_test
