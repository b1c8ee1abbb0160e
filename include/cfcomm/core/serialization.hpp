#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/execution.hpp>
#include <cfcomm/core/graph.hpp>
#include <cfcomm/core/policy.hpp>

namespace cfcomm {

/// The format version that `save_model` writes. `load_model` reads every version up to it.
inline constexpr std::uint32_t model_format_version = 2;

/// Serializes the fields of a model file. `Reader` deserializes them in the same order.
class Writer {
 public:
  /// Called with each policy and its kind before the policy is written; it may throw.
  using PolicyCheck = std::function<void(const PolicyRecord&, std::string_view)>;

  /// @param sink Receives the bytes in order.
  /// @param check_policy Optional validation of each policy.
  /// @param execution The threads that compress matrices. The bytes do not depend on it.
  /// @throws Error with `ErrorCode::unsupported` on a big-endian processor.
  explicit Writer(std::function<void(std::string_view)> sink, PolicyCheck check_policy = {},
                  Execution execution = {});

  /// Writes numbers, booleans or enumerators, each at the width of its type.
  template <class... Numbers>
  void write_numbers(Numbers... values) {
    (write_bytes(std::span<const Numbers>(&values, 1)), ...);
  }

  /// Writes a 64-bit count, then the numbers of a contiguous range.
  template <class Numbers>
  void write_array(const Numbers& values) {
    write_numbers(std::uint64_t{values.size()});
    write_bytes(std::span(values.data(), values.size()));
  }

  /// Writes a 64-bit length, then the bytes.
  void write_text(std::string_view text) { write_array(text); }

  /// Writes a policy's name and parameters. `kind`, such as "rule", is for error messages.
  /// @throws Error with `ErrorCode::unsupported` if the policy has no name.
  void write_policy(const PolicyRecord& record, std::string_view kind);

  /// Writes small integers, such as community labels, with lossless compression.
  void write_integers(std::span<const std::uint32_t> integers);

  /// Writes a CSR matrix or a `Graph`, with lossless compression.
  /// @param matrix The rows.
  /// @param row_groups Empty, or a label below the row count for each row. The result is smaller if the rows
  /// of a group have most of their columns in common. The labels are not written.
  void write_rows(const SparseRows& matrix, std::span<const Index> row_groups = {});

  /// Writes a graph that several terms may have: only a reference, if an equal one was written by this
  /// function.
  void write_shared_graph(std::shared_ptr<const Graph> graph);

 private:
  template <class Number>
  void write_bytes(std::span<const Number> values) {
    static_assert(std::is_arithmetic_v<Number> || std::is_enum_v<Number>);
    sink_({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  std::function<void(std::string_view)> sink_;
  PolicyCheck check_policy_;
  Execution execution_;
  std::vector<std::shared_ptr<const Graph>> shared_graphs_;
};

/// Deserializes and validates the fields of a model file. It allocates at most a constant multiple of the
/// remaining bytes. Every function throws `Error` for an invalid field or an unexpected end of file.
class Reader {
 public:
  /// @param source Fills its argument with the next bytes.
  /// @param byte_count The number of bytes that `source` has.
  /// @param version The format version of the file.
  /// @param execution The threads that decompress matrices, and their stop token.
  /// @throws Error with `ErrorCode::unsupported` on a big-endian processor.
  Reader(std::function<void(std::span<char>)> source, std::uint64_t byte_count,
         std::uint32_t version = model_format_version, Execution execution = {.threads = 1});

  /// The format version of the file, which may be older than `model_format_version`.
  std::uint32_t format_version() const { return format_version_; }

  /// Calls `read_number` for each of `values`, in order.
  template <class... Numbers>
  void read_numbers(Numbers&... values) {
    ((values = read_number<Numbers>()), ...);
  }

  /// Reads a number or a boolean. A floating-point number must be finite.
  template <class Number>
  Number read_number() {
    if constexpr (std::is_same_v<Number, bool>) {
      return read_enum(std::uint8_t{1}) == 1;
    } else {
      static_assert(std::is_arithmetic_v<Number>, "cfcomm: read an enumerator with read_enum");
      Number value{};
      read_bytes(std::span(&value, 1));
      require_finite<Number>({&value, 1});
      return value;
    }
  }

  /// Reads a one-byte enumerator, which must not exceed `max`.
  template <class Enum>
  Enum read_enum(Enum max) {
    static_assert(sizeof(Enum) == 1);
    const auto value = read_number<std::uint8_t>();
    detail::require(value <= static_cast<std::uint8_t>(max), invalid_file,
                    "an enumerator must be at most {}, got {}", static_cast<std::uint8_t>(max), value);
    return static_cast<Enum>(value);
  }

  /// Reads the length of a list whose elements occupy at least `element_bytes` bytes each.
  std::size_t read_count(std::size_t element_bytes);

  /// Reads an array of any length, without checking its values.
  template <class Number>
  std::vector<Number> read_array() {
    auto values = detail::make_large_vector<Number>(read_count(sizeof(Number)));
    read_bytes(std::span(values));
    return values;
  }

  /// Reads an array of exactly `size` finite numbers.
  template <class Number>
  std::vector<Number> read_array(std::size_t size) {
    std::vector<Number> values = read_array<Number>();
    detail::require(values.size() == size, invalid_file, "an array has {} elements, expected {}",
                    values.size(), size);
    require_finite<Number>(values);
    return values;
  }

  /// Reads what `Writer::write_text` wrote.
  std::string read_text();

  /// Reads a policy's name and parameters.
  PolicyRecord read_policy();

  /// Reads the `count` integers that `Writer::write_integers` wrote.
  std::vector<std::uint32_t> read_integers(std::size_t count);

  /// Reads a well-formed CSR matrix of the given shape, without checking its values. `row_groups` must be
  /// those that `Writer::write_rows` received.
  SparseRows read_rows(Index row_count, Index column_count, std::span<const Index> row_groups = {});

  /// As `read_rows`, for a graph of `node_count` nodes with finite weights.
  Graph read_graph(Index node_count, std::span<const Index> row_groups = {});

  /// Reads what `Writer::write_shared_graph` wrote, with the checks of `read_graph`. Equal graphs are one
  /// object.
  std::shared_ptr<const Graph> read_shared_graph(Index node_count);

  /// The number of bytes not yet read.
  std::uint64_t remaining_bytes() const { return remaining_bytes_; }

 private:
  static constexpr ErrorFields invalid_file{.code = ErrorCode::invalid_model_file};

  template <class Number>
  static void require_finite([[maybe_unused]] std::span<const Number> values) {
    if constexpr (std::is_floating_point_v<Number>) {
      unsigned is_finite = 1;
      for (const Number value : values) is_finite &= unsigned{std::isfinite(value)};  // branchless
      detail::require(is_finite == 1, invalid_file, "a stored number is not finite");
    }
  }

  template <class Number>
  void read_bytes(std::span<Number> values) {
    detail::require(values.size_bytes() <= remaining_bytes_, invalid_file,
                    "unexpected end of file: need {} bytes, {} remain", values.size_bytes(),
                    remaining_bytes_);
    remaining_bytes_ -= values.size_bytes();
    source_({reinterpret_cast<char*>(values.data()), values.size_bytes()});
  }

  std::function<void(std::span<char>)> source_;
  std::uint64_t remaining_bytes_;
  std::uint32_t format_version_;
  Execution execution_;
  std::vector<std::shared_ptr<const Graph>> shared_graphs_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/serialization-inl.hpp>
#endif
