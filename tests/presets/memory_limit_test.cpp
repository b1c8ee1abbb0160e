#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <cfcomm/data/make_attributes.hpp>
#include <cfcomm/presets/fit.hpp>

#include "support/allocation.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace memory_limit_test {

using namespace cfcomm;

/// Returns the smallest limit that `estimator` accepts, within 5%. A stop request ends an accepted fit early.
template <class Estimator>
std::uint64_t find_min_limit(const Estimator& estimator, const test::Ratings& ratings) {
  for (std::uint64_t limit = 100'000;; limit += limit / 20) {
    std::stop_source source;
    const Execution execution{
        .threads = 1, .memory_limit = limit, .stop = source.get_token(), .progress = [&](const Progress&) {
          source.request_stop();
        }};
    const Error error = test::capture_error([&] { estimator.fit(ratings, execution); });
    if (error.code() == ErrorCode::cancelled) return limit;
    REQUIRE(error.code() == ErrorCode::memory_limit);
    REQUIRE_FALSE(source.stop_requested());  // the refusal precedes the first stage
  }
}

template <class Estimator>
void check_peak_at_min_limit(const Estimator& estimator, const GeneratorOptions& options) {
  test::AllocationStatistics& statistics = test::get_allocation_statistics();
  const std::ptrdiff_t initial_bytes = statistics.live_bytes;
  const test::Ratings ratings = generate(options, {.threads = 1});
  const std::uint64_t limit = find_min_limit(estimator, ratings);
  statistics.peak_bytes = statistics.live_bytes;
  const test::Model model = estimator.fit(ratings, {.threads = 1, .memory_limit = limit});
  const auto peak = static_cast<double>(statistics.peak_bytes - initial_bytes);
  CHECK(peak <= 1.2 * static_cast<double>(limit));
  CHECK(peak >= static_cast<double>(limit) / 3);

  const test::Model unlimited_model = estimator.fit(ratings);
  CHECK(test::get_saved_bytes(model) == test::get_saved_bytes(unlimited_model));
  CHECK(model.visitor({{"1", 5}, {"9", 2}}).recommend() ==
        unlimited_model.visitor({{"1", 5}, {"9", 2}}).recommend());
}

TEST_CASE("a preset stays within the smallest memory_limit that it accepts, with unchanged results") {
  check_peak_at_min_limit(presets::standard(),
                          {.users = 300, .items = 200, .ratings = 3000, .times = GENERATE(false, true)});
}

TEST_CASE("a fit with many new items stays within the smallest memory_limit that it accepts") {
  std::map<std::string, std::vector<std::string>> attributes;
  for (int item = 1; item <= 3000; ++item)
    attributes[std::to_string(item)] = {"any", fmt::format("brand={}", item % 7)};
  check_peak_at_min_limit(presets::standard({.item_attributes = make_attributes(attributes)}),
                          {.users = 100, .items = 200, .ratings = 1500, .times = false});
}

TEST_CASE("a pipeline stays within the smallest memory_limit that it accepts, with unchanged results") {
  const Pipeline pipeline{SimilarityGraph{similarity::Cosine{}, {.neighbours = 40}}, Louvain{}, NoLinks{},
                          KNNPredictor{GENERATE(Side::user, Side::item)}};
  check_peak_at_min_limit(pipeline, {.users = 1500, .items = 600, .ratings = 12'000});
}

struct LargeTermMaker {
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution) const {
    *thread_count = execution.workers();
    return test::make_cosine_knn().fit_term(training, {.threads = 1});
  }
  MemoryEstimate estimate_memory(const RatingMatrix& /*ratings*/) const {
    return {.retained = 1e9, .temporary = 2e9, .per_thread = 1e9};
  }
  unsigned* thread_count;
};

TEST_CASE("Blend adds up its terms' estimates, and uses the threads that fit memory_limit") {
  unsigned thread_count = 0;
  const Blend blend({LargeTermMaker{&thread_count}, LargeTermMaker{&thread_count}});
  const test::Ratings ratings = test::make_sparse_ratings();
  CHECK(test::capture_error([&] { blend.fit(ratings, {.memory_limit = 4'900'000'000}); }).code() ==
        ErrorCode::memory_limit);
  CHECK(thread_count == 0);
  blend.fit(ratings, {.threads = 8, .memory_limit = 7'100'000'000});
  CHECK(thread_count == 3);
}

}  // namespace memory_limit_test
