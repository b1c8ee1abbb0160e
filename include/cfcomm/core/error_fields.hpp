#pragma once

#include <cstdint>
#include <string_view>

namespace cfcomm {

/// The kind of an `Error`.
enum class ErrorCode : std::uint8_t {
  invalid_input,       ///< Data violates a precondition, such as a rating outside the declared scale.
  ambiguous_input,     ///< Data has several plausible interpretations; `Error::option()` selects one.
  parse_error,         ///< Text does not have the expected format.
  id_mismatch,         ///< Ids of two inputs do not correspond, or an id does not fit its type.
  invalid_option,      ///< An option is outside its range, or contradicts another.
  io_error,            ///< The operating system reported a failure to read or write.
  invalid_model_file,  ///< A model file is corrupt, of another format, too new, or has other id types.
  memory_limit,        ///< A stage would exceed `Execution::memory_limit`.
  unsupported,         ///< The model or policy does not implement the operation.
  cancelled,           ///< A stop was requested through `Execution::stop`.
};

/// The fields of an `Error`, which copies the strings.
struct ErrorFields {
  ErrorCode code = ErrorCode::invalid_input;  ///< The kind of error.
  std::string_view option{};  ///< The option that is invalid or that resolves the error, as named in C++.
  std::string_view hint{};  ///< Completes "set the `option` option ...", such as "to 99 if it means unrated".
  std::string_view path{};  ///< The file or stream; empty if the input is neither.
  std::uint64_t line = 0;   ///< Counts from 1; 0 if unknown.
  std::uint64_t column = 0;  ///< The field within the line, counting from 1; 0 if unknown.
};

}  // namespace cfcomm
