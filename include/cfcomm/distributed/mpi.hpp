#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <mpi.h>

#include <cfcomm/distributed/detail/collectives.hpp>
#include <cfcomm/distributed/detail/distributed_lists.hpp>
#include <cfcomm/distributed/detail/input_digest.hpp>
#include <cfcomm/distributed/detail/mpi_communicator.hpp>
#include <cfcomm/distributed/detail/node_resources.hpp>
#include <cfcomm/presets/fit.hpp>

/// The default fit and batch recommendation, divided among the ranks of an MPI communicator.
///
/// Each function is collective: all ranks call it with the same input, and all get the result of one process,
/// bit for bit. Only the calling thread uses MPI, so `MPI_THREAD_FUNNELED` suffices on the main thread. This
/// header is not part of `cfcomm.hpp`; a program that includes it must link MPI.
namespace cfcomm::mpi {

/// Calls `work` on every rank, and ends it on all of them if it throws on one.
///
/// Use it to cover reading the input, or to distribute another estimator. It does not compare the inputs.
/// @param communicator The ranks.
/// @param execution The limits of this rank. Those that are 0 become its share of its node's CPUs and memory.
/// All ranks then use the smallest thread count and memory limit of any.
/// @param work Takes the resulting `Execution`, and must pass it to the same calls on all ranks.
/// @return The result of `work`, once it has returned on all ranks.
/// @throws Error On all ranks, with the fields of the lowest failed rank's error, and its rank and host in
/// the cause. If all ranks fail between the same two exchanges, each gets its own exception.
template <class Work>
auto run(MPI_Comm communicator, const Execution& execution, Work&& work) {
  detail::MpiCommunicator ranks(communicator);
  try {
    Execution shared = detail::share_node_resources(
        detail::gather_values(ranks, detail::read_rank_resources(detail::get_host_name(), execution)),
        execution);
    shared.communicator = &ranks;
    if constexpr (std::is_void_v<std::invoke_result_t<Work, const Execution&>>) {
      std::forward<Work>(work)(std::as_const(shared));
      ranks.finish();
    } else {
      auto result = std::forward<Work>(work)(std::as_const(shared));
      ranks.finish();
      return result;
    }
  } catch (...) {
    ranks.propagate_failure();
  }
}

/// As `cfcomm::fit`. Every rank holds all ratings, and gets the whole model.
/// @param communicator The ranks.
/// @param ratings The same on all ranks.
/// @param options The same on all ranks.
/// @param execution As for `run`.
/// @throws Error As `run` does, and if the checksums of `ratings` or `options` differ between ranks.
template <class User, class Item>
Model<User, Item> fit(MPI_Comm communicator, const Ratings<User, Item>& ratings,
                      const FitOptions& options = {}, const Execution& execution = {}) {
  return run(communicator, execution, [&](const Execution& shared) {
    using detail::InputDigest;
    detail::require_equal_values(*shared.communicator,
                                 InputDigest::compute(ratings.users(), ratings.items(), ratings.matrix()),
                                 "the ratings");
    detail::require_equal_values(*shared.communicator, InputDigest::compute(options), "the FitOptions");
    Model<User, Item> model = cfcomm::fit(ratings, options, shared);
    // The options hold the attributes' ids with their type erased, so those are compared here.
    detail::require_equal_values(
        *shared.communicator,
        InputDigest::compute(model.users(), model.items(), model.engine().attributes(Side::user),
                             model.engine().attributes(Side::item)),
        "the ids of the attributes");
    return model;
  });
}

/// As `Model::recommend_all`. Every rank gets the lists of all of `model.users()`, in order.
/// @param communicator The ranks.
/// @param model The same on all ranks.
/// @param options The same on all ranks. Its filters are not compared.
/// @param execution As for `run`.
/// @throws Error As `run` does, and if the ids, ratings or weights of `model` differ between ranks, or
/// `options.count` does.
template <class User, class Item>
std::vector<std::vector<Pick<Item>>> recommend_all(MPI_Comm communicator, const Model<User, Item>& model,
                                                   const ListOptions<Item>& options = {},
                                                   const Execution& execution = {}) {
  return run(communicator, execution, [&](const Execution& shared) {
    detail::require_equal_values(*shared.communicator,
                                 detail::InputDigest::compute(model.users(), model.items(), model.engine()),
                                 "the model");
    detail::require_equal_values(*shared.communicator, options.count, "the list length");
    return detail::compute_distributed_lists(model, std::span<const User>(model.users().ids()), shared,
                                             [&](std::span<const User> users, const Execution& local) {
                                               return model.recommend_batch(users, options, local);
                                             });
  });
}

}  // namespace cfcomm::mpi
