#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace cfcomm {

/// A group of processes, called ranks, that hold the same data and divide the costly loops of a call.
/// `distributed/mpi.hpp` implements it with MPI. Only the thread that made the call uses it.
class Communicator {
 public:
  /// Receives the message of another rank. The bytes are valid only during the call.
  using Receiver = std::function<void(unsigned rank, std::span<const std::byte> message)>;

  virtual ~Communicator() = default;

  /// Returns the index of this process, less than `get_rank_count()`.
  virtual unsigned get_rank() const = 0;
  /// Returns the number of processes.
  virtual unsigned get_rank_count() const = 0;

  /// Sends `message` to all other ranks, and passes each of their messages to `receive`, in rank order. All
  /// ranks must call it equally often.
  /// @throws Error if another rank has failed.
  virtual void all_gather(std::span<const std::byte> message, const Receiver& receive) = 0;
};

}  // namespace cfcomm
