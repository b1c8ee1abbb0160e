#pragma once

#include <cstdint>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include <cfcomm/core/detail/archive.hpp>
#include <cfcomm/core/error.hpp>

namespace cfcomm::detail {

/// An exception of one rank, in a form that can be sent to the others.
struct RankFailure {
  std::string host{};
  std::string cause{};
  ErrorCode code = ErrorCode::invalid_input;
  std::string option{}, hint{}, path{};
  std::uint64_t line = 0, column = 0;

  void transfer_fields(Archive& archive) {
    archive.transfer(host, cause, code, option, hint, path, line, column);
  }
};

/// Describes the exception that is being handled.
inline RankFailure describe_current_exception(std::string host) {
  try {
    throw;
  } catch (const Error& error) {
    return {std::move(host), error.cause(), error.code(), error.option(),
            error.hint(),    error.path(),  error.line(), error.column()};
  } catch (const std::bad_alloc&) {
    return {std::move(host), "out of memory", ErrorCode::memory_limit};
  } catch (const std::exception& error) {
    return {std::move(host), error.what()};
  } catch (...) {
    return {std::move(host), "an exception that is not a std::exception"};
  }
}

/// Throws an `Error` with the fields of `failure`, whose cause names the rank and its host.
[[noreturn]] inline void throw_rank_failure(const RankFailure& failure, unsigned rank) {
  if (failure.code == ErrorCode::cancelled) throw Cancelled();
  fail({failure.code, failure.option, failure.hint, failure.path, failure.line, failure.column},
       "{} (rank {} on {})", failure.cause, rank, failure.host);
}

}  // namespace cfcomm::detail
