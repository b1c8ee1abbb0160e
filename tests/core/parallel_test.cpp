#include <stdexcept>
#include <stop_token>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>

#include "support/test.hpp"

namespace parallel_test {

using cfcomm::detail::Chunk;
using cfcomm::detail::parallel_for;

TEST_CASE("parallel_for runs every iteration once", "[threads]") {
  const unsigned threads = GENERATE(1U, 2U, 7U);
  std::vector<int> visits(1001);
  parallel_for({.threads = threads}, {.count = visits.size(), .grain = 10}, [&](Chunk chunk) {
    for (auto step = chunk.begin; step < chunk.end; ++step) ++visits[step];
  });
  CHECK(visits == std::vector<int>(1001, 1));
}

TEST_CASE("parallel_for rethrows an exception from any thread", "[threads]") {
  const auto body = [](Chunk chunk) {
    if (chunk.begin == 57) throw std::logic_error("step 57");
  };
  CHECK_THROWS_WITH(parallel_for({.threads = 4}, {.count = 100}, body), "step 57");
}

TEST_CASE("a stop request ends parallel_for at the next chunk") {
  std::stop_source source;
  int chunk_count = 0;
  const auto body = [&](Chunk) {
    if (++chunk_count == 3) source.request_stop();
  };
  CHECK_THROWS_AS(parallel_for({.threads = 1, .stop = source.get_token()}, {.count = 100}, body),
                  cfcomm::Cancelled);
  CHECK(chunk_count == 3);
}

TEST_CASE("parallel_for uses the caller's executor, and reports the total as its last progress") {
  unsigned requested_workers = 0;
  cfcomm::Progress last;
  const cfcomm::Execution execution{.threads = 3,
                                    .progress = [&](const cfcomm::Progress& progress) { last = progress; },
                                    .executor =
                                        [&](unsigned workers, const auto& job) {
                                          requested_workers = workers;
                                          for (unsigned worker = workers; worker > 0; --worker)
                                            job(worker - 1);
                                        }};
  int step_count = 0;
  parallel_for(execution, {.stage = "counting", .count = 20}, [&](Chunk) { ++step_count; });
  CHECK(requested_workers == 3);
  CHECK(step_count == 20);
  CHECK(last.stage == "counting");
  CHECK(last.done == 20);
}

}  // namespace parallel_test
