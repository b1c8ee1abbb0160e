// Runs on three ranks, which execute the same test cases in the same order.

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/distributed/mpi.hpp>

#include "support/events.hpp"
#include "support/test.hpp"

namespace mpi_test {

using cfcomm::ErrorCode;
using cfcomm::Execution;
using cfcomm::detail::Chunk;
using test::capture_error;
using test::contains_text;

/// Initialises MPI on first use.
int get_rank() {
  static const struct Session {
    int rank = 0;
    Session() {
      int thread_support = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_support);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    ~Session() { MPI_Finalize(); }
  } session;
  return session.rank;
}

MPI_Comm get_world() {
  get_rank();
  return MPI_COMM_WORLD;
}

/// Returns the rank that computed each iteration of a loop.
std::vector<int> run_loop(const Execution& execution, std::size_t count = 6) {
  std::vector<int> ranks(count, -1);
  cfcomm::detail::distributed_for(
      execution, {.count = count}, [&](Chunk chunk) { ranks[chunk.begin] = get_rank(); },
      cfcomm::detail::make_element_transfer(ranks));
  return ranks;
}

auto generate_ratings(std::uint64_t seed = 1) {
  return cfcomm::generate<std::string>({.users = 300, .items = 200, .ratings = 4000, .seed = seed});
}

TEST_CASE("assign_jobs_to_ranks gives each job, the costliest first, to the least loaded rank") {
  const std::vector<double> costs{1, 6, 2, 3};
  CHECK(cfcomm::detail::assign_jobs_to_ranks(costs, 2) == std::vector<unsigned>{0, 1, 0, 0});
}

TEST_CASE("share_node_resources divides the CPUs and the memory of each node") {
  using Ranks = std::vector<cfcomm::detail::RankResources>;
  const auto share = [](const Ranks& ranks) {
    const Execution execution = cfcomm::detail::share_node_resources(ranks, {});
    return std::pair(execution.threads, execution.memory_limit);
  };
  const auto make_rank = [](std::string host, std::vector<unsigned> cpus) {
    return Ranks::value_type{.host = std::move(host), .cpus = std::move(cpus), .memory_budget = 600};
  };
  Ranks ranks(3, make_rank("a", {0, 1, 2, 3, 4, 5}));
  CHECK(share(ranks) == std::pair(2U, 200UL));
  CHECK(share({make_rank("a", {0, 1}), make_rank("a", {2, 3})}) == std::pair(2U, 300UL));
  CHECK(share({make_rank("a", {0, 1, 2}), make_rank("b", {0, 1})}) == std::pair(2U, 600UL));
  CHECK(share(Ranks(3, make_rank("a", {0}))).first == 1);
  ranks[1].cpu_quota = 3;
  CHECK(share(ranks).first == 1);
  CHECK(share(Ranks(2, {.cpus = {0}, .threads = 5, .memory_limit = 900})) == std::pair(5U, 900UL));
}

TEST_CASE("distributed_for computes each iteration on one rank, and gives all ranks all results") {
  cfcomm::mpi::run(get_world(), {}, [](const Execution& execution) {
    CHECK(run_loop(execution) == std::vector{2, 1, 0, 2, 1, 0});
    CHECK(run_loop(execution, 1) == std::vector{2});
    CHECK(run_loop(execution, 0).empty());
  });
}

TEST_CASE("MpiCommunicator splits a message that exceeds the segment size") {
  cfcomm::detail::MpiCommunicator communicator(get_world(), 7);
  const std::vector<std::string> texts{"", "abcdef", "the quick brown fox jumps over the lazy dog"};
  CHECK(cfcomm::detail::gather_values(communicator, texts.at(communicator.get_rank())) == texts);
  communicator.finish();
}

TEST_CASE("run throws the error of one rank on all ranks") {
  const int failing_step = GENERATE(0, 1, 2);
  const cfcomm::Error error = capture_error([&] {
    cfcomm::mpi::run(get_world(), {}, [&](const Execution& execution) {
      for (int step = 0; step <= 2; ++step) {
        if (step > 0) run_loop(execution);
        if (step == failing_step && get_rank() == 1) {
          throw cfcomm::Error("bad row", {ErrorCode::parse_error, "columns", "to 1,2", "a.csv", 7, 2});
        }
      }
    });
  });
  CHECK(error.code() == ErrorCode::parse_error);
  CHECK_THAT(error.what(), contains_text("a.csv, line 7, column 2: bad row (rank 1 on "));
  CHECK_THAT(error.what(), contains_text("set the columns option to 1,2"));
}

TEST_CASE("run propagates an exception from the receiver of a message") {
  const auto receive = [](unsigned, std::span<const std::byte>) {
    if (get_rank() == 2) throw std::bad_alloc();
  };
  const std::vector<std::byte> message(100'000);
  const cfcomm::Error error = capture_error([&] {
    cfcomm::mpi::run(get_world(), {}, [&](const Execution& execution) {
      execution.communicator->all_gather(message, receive);
    });
  });
  CHECK(error.code() == ErrorCode::memory_limit);
  CHECK_THAT(error.cause(), contains_text("out of memory (rank 2 on "));
}

TEST_CASE("run keeps each rank's own exception if all ranks fail") {
  const auto work = [](const Execution&) { throw std::logic_error(std::to_string(get_rank())); };
  CHECK_THROWS_WITH(cfcomm::mpi::run(get_world(), {}, work), std::to_string(get_rank()));
}

TEST_CASE("run throws if the ranks reach different loops") {
  const auto skip_loop = [](const Execution& execution) {
    if (get_rank() != 1) run_loop(execution);
  };
  const auto vary_count = [](const Execution& execution) { run_loop(execution, get_rank() == 1 ? 5 : 6); };
  CHECK_THROWS_WITH(cfcomm::mpi::run(get_world(), {}, skip_loop), contains_text("rank 1 has finished"));
  CHECK_THROWS_WITH(cfcomm::mpi::run(get_world(), {}, vary_count),
                    contains_text("not running the same call"));
}

TEST_CASE("a stop request on one rank cancels fit on all ranks") {
  std::stop_source source;
  if (get_rank() == 2) source.request_stop();
  CHECK_THROWS_AS(cfcomm::mpi::fit(get_world(), generate_ratings(), {}, {.stop = source.get_token()}),
                  cfcomm::Cancelled);
}

TEST_CASE("fit rejects ranks that differ in a rating, a time or an option") {
  const bool differs = get_rank() == 2;
  CHECK_THROWS_WITH(cfcomm::mpi::fit(get_world(), generate_ratings(differs ? 2 : 1)),
                    contains_text("ranks 0 and 2 differ in the ratings"));
  CHECK_THROWS_WITH(cfcomm::mpi::fit(get_world(), generate_ratings(), {.seed = differs ? 1U : 0U}),
                    contains_text("ranks 0 and 2 differ in the FitOptions"));
  test::Purchases purchases = test::generate_purchases();
  if (differs) purchases[0].time += 0.5;
  CHECK_THROWS_WITH(cfcomm::mpi::fit(get_world(), test::make_purchase_ratings(purchases)),
                    contains_text("ranks 0 and 2 differ in the ratings"));
}

TEST_CASE("fit and recommend_all return the lists of one process on every rank") {
  const auto ratings = generate_ratings();
  const auto model = cfcomm::mpi::fit(get_world(), ratings, {}, {.threads = 2});
  CHECK(cfcomm::mpi::recommend_all(get_world(), model, {.count = 4}, {.threads = 2}) ==
        cfcomm::fit(ratings).recommend_all({.count = 4}));
  CHECK_THROWS_WITH(cfcomm::mpi::recommend_all(get_world(), model, {.count = get_rank() == 1 ? 5U : 4U}),
                    contains_text("ranks 0 and 1 differ in the list length"));
}

}  // namespace mpi_test
