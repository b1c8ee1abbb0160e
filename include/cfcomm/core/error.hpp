#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/require.hpp>
#include <cfcomm/core/error_fields.hpp>

namespace cfcomm {

/// The base of every exception that cfcomm throws. `what()` joins the location, the cause and the hint; a
/// program should test the fields rather than that text.
class Error : public std::runtime_error {
 public:
  /// @param cause The violated rule and the offending value, without the location.
  /// @param fields The kind, the location, and the option involved.
  explicit Error(std::string_view cause, const ErrorFields& fields = {});

  /// The kind of error.
  ErrorCode code() const { return data_->code; }
  /// The violated rule and the offending value, without the location and the hint.
  const std::string& cause() const { return data_->cause; }
  /// The option that is invalid or that resolves the error; empty if there is none.
  const std::string& option() const { return data_->option; }
  /// How to set `option()` to resolve the error; may be empty.
  const std::string& hint() const { return data_->hint; }
  /// The file or stream; empty if the input is neither.
  const std::string& path() const { return data_->path; }
  /// The line, counting from 1; 0 if unknown.
  std::uint64_t line() const { return data_->line; }
  /// The field within the line, counting from 1; 0 if unknown.
  std::uint64_t column() const { return data_->column; }
  /// Views of all fields, valid while this error lives; use them to rethrow with a field changed.
  ErrorFields fields() const { return {code(), option(), hint(), path(), line(), column()}; }

 private:
  struct Data {
    ErrorCode code;
    std::string cause, option, hint, path;
    std::uint64_t line, column;
  };

  std::shared_ptr<const Data> data_;  // shared, so that copying the exception cannot throw
};

/// An option outside its range, or options that contradict each other.
class OptionError : public Error {
 public:
  /// As `Error`, with the code `ErrorCode::invalid_option`.
  explicit OptionError(std::string_view cause, const ErrorFields& fields = {})
      : Error(cause, {ErrorCode::invalid_option, fields.option, fields.hint, fields.path, fields.line,
                      fields.column}) {}
};

/// The caller requested a stop through `Execution::stop`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled", {ErrorCode::cancelled}) {}
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/error-inl.hpp>
#endif
