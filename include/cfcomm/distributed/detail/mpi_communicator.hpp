#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <cfcomm/core/communicator.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/distributed/detail/rank_failure.hpp>

// Every exchange begins with an all-gather of one header per rank: its state and the size of its message.
// A rank that has finished or failed sends one last header, which the others receive in place of the header
// of whichever exchange they reach next. No rank therefore waits for a message that will never be sent.

namespace cfcomm::detail {

/// Matters only under `MPI_ERRORS_RETURN`: the default error handler aborts the job.
inline void check_mpi_status(int status, std::string_view function) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int size = 0;
  MPI_Error_string(status, text.data(), &size);
  fail({ErrorCode::io_error}, "{} failed: {}", function, text.data());
}

/// `MPI_Wait` would poll without pause, on a core that a slower rank of the same node may need.
inline void sleep_until_complete(MPI_Request& request) {
  constexpr long min_nanoseconds = 10'000;
  constexpr long max_nanoseconds = 2'000'000;
  timespec pause{.tv_sec = 0, .tv_nsec = min_nanoseconds};
  while (true) {
    int is_complete = 0;
    check_mpi_status(MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE), "MPI_Test");
    if (is_complete != 0) return;
    nanosleep(&pause, nullptr);
    pause.tv_nsec = std::min(pause.tv_nsec + pause.tv_nsec / 4, max_nanoseconds);
  }
}

inline std::string get_host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int size = 0;
  check_mpi_status(MPI_Get_processor_name(name.data(), &size), "MPI_Get_processor_name");
  return {name.data(), static_cast<std::size_t>(size)};
}

/// The ranks of one call. Each must end the call with `finish` or `propagate_failure`.
class MpiCommunicator final : public Communicator {
 public:
  /// Duplicates `parent`, so that the exchanges cannot match the caller's own messages.
  /// @param segment_size The maximum bytes per MPI call, whose counts are of type `int`.
  explicit MpiCommunicator(MPI_Comm parent, int segment_size = 1 << 30)
      : segment_size_(static_cast<std::size_t>(segment_size)) {
    int is_initialized = 0;
    int is_finalized = 0;
    MPI_Initialized(&is_initialized);
    MPI_Finalized(&is_finalized);
    require(is_initialized != 0 && is_finalized == 0,
            "cfcomm::mpi must be called between MPI_Init_thread and MPI_Finalize");
    int rank = 0;
    int rank_count = 0;
    check_mpi_status(MPI_Comm_rank(parent, &rank), "MPI_Comm_rank");
    check_mpi_status(MPI_Comm_size(parent, &rank_count), "MPI_Comm_size");
    rank_ = static_cast<unsigned>(rank);
    headers_.resize(static_cast<std::size_t>(rank_count));
    check_mpi_status(MPI_Comm_dup(parent, &handle_), "MPI_Comm_dup");
  }

  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override { MPI_Comm_free(&handle_); }

  unsigned get_rank() const override { return rank_; }
  unsigned get_rank_count() const override { return static_cast<unsigned>(headers_.size()); }

  void all_gather(std::span<const std::byte> message, const Receiver& receive) override {
    const Header header{State::running, message.size()};
    exchange_headers(header);
    // The buffer has the same size on all ranks, so all or none confirm that its allocation succeeded.
    if (const std::size_t size = std::ranges::max(headers_, {}, &Header::size).size; size > buffer_.size()) {
      buffer_ = std::vector<std::byte>();
      buffer_ = make_large_vector<std::byte>(size);
      exchange_headers(header);
    }

    std::exception_ptr receive_error;  // deferred, because the other ranks are still broadcasting
    for (unsigned source = 0; source < get_rank_count(); ++source) {
      const std::span<const std::byte> received = broadcast(source, message);
      if (source == rank_ || receive_error) continue;
      try {
        receive(source, received);
      } catch (...) {
        receive_error = std::current_exception();
      }
    }
    if (receive_error) std::rethrow_exception(receive_error);
  }

  /// Returns once all ranks have finished.
  /// @throws Error if another rank has failed.
  void finish() { exchange_headers({State::finished, 0}); }

  /// Reports the exception that is being handled to the other ranks, and throws the call's error.
  [[noreturn]] void propagate_failure() {
    if (error_) std::rethrow_exception(error_);
    RankFailure failure = describe_current_exception(get_host_name());
    failure_report_.transfer(failure);
    exchange_headers({State::failed, failure_report_.get_message().size()});
    throw;  // every rank has failed, so each keeps its own exception
  }

 private:
  enum class State : std::uint64_t {
    running,
    finished,
    failed
  };  // NOLINT(performance-enum-size): no padding

  struct Header {
    State state;
    std::uint64_t size;  // of the message, or of the failure report
  };

  // Throws, now and in every later call, unless all ranks are in the same state.
  void exchange_headers(const Header& header) {
    if (error_) std::rethrow_exception(error_);
    try {
      MPI_Request request = MPI_REQUEST_NULL;
      check_mpi_status(MPI_Iallgather(&header, sizeof(Header), MPI_BYTE, headers_.data(), sizeof(Header),
                                      MPI_BYTE, handle_, &request),
                       "MPI_Iallgather");
      sleep_until_complete(request);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it calls MPI_Test
      const auto has_own_state = [&](const Header& other) { return other.state == header.state; };
      if (!std::ranges::all_of(headers_, has_own_state)) throw_common_error();
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
  }

  // Throws the error of the lowest rank that has failed.
  [[noreturn]] void throw_common_error() {
    const auto find_rank = [&](State state) {
      return static_cast<unsigned>(std::ranges::find(headers_, state, &Header::state) - headers_.begin());
    };
    const unsigned source = find_rank(State::failed);
    require(source < get_rank_count(),
            "the ranks are not running the same call: rank {} has finished, but rank {} has not",
            find_rank(State::finished), find_rank(State::running));
    ensure_size(buffer_, headers_[source].size);
    Archive report(broadcast(source, failure_report_.get_message()));
    RankFailure failure;
    report.transfer(failure);
    throw_rank_failure(failure, source);
  }

  // Returns the `message` of the rank `source`, which is in `buffer_` on the other ranks.
  std::span<const std::byte> broadcast(unsigned source, std::span<const std::byte> message) {
    // MPI_Bcast does not write to the buffer of its root.
    std::byte* const data = source == rank_ ? const_cast<std::byte*>(message.data()) : buffer_.data();
    const std::size_t size = headers_[source].size;
    for (std::size_t offset = 0; offset < size; offset += segment_size_) {
      const auto count = static_cast<int>(std::min(segment_size_, size - offset));
      check_mpi_status(MPI_Bcast(data + offset, count, MPI_BYTE, static_cast<int>(source), handle_),
                       "MPI_Bcast");
    }
    return {data, size};
  }

  std::size_t segment_size_;
  MPI_Comm handle_ = MPI_COMM_NULL;
  unsigned rank_ = 0;
  std::vector<Header> headers_;    // by rank, from the last exchange
  std::vector<std::byte> buffer_;  // holds one received message at a time
  Archive failure_report_;
  std::exception_ptr error_;
};

}  // namespace cfcomm::detail
