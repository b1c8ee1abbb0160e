#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/sparse_rows.hpp>

namespace cfcomm::detail {

/// Serializes values into a message between ranks, or deserializes them from one. The same `transfer` calls
/// serve both directions. Values keep their native representation, since all ranks run one executable.
///
/// It accepts trivially copyable types, `SparseRows`, classes with a member `transfer_fields(archive)`, and
/// strings, vectors, arrays and optionals of those.
class Archive {
 public:
  /// An archive that appends to `get_message()`.
  Archive() = default;
  /// An archive that reads `message`, which must outlive it.
  explicit Archive(std::span<const std::byte> message) : input_(message), is_reading_(true) {}

  bool is_reading() const { return is_reading_; }
  std::span<const std::byte> get_message() const { return output_; }

  template <class... Values>
  void transfer(Values&... values) {
    (transfer_value(values), ...);
  }

 private:
  template <class T>
  void transfer_value(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_elements(std::span<T>(&value, 1));
    } else {
      value.transfer_fields(*this);
    }
  }

  template <class T>
  void transfer_value(std::vector<T>& values) {
    values.resize(transfer_size(values.size()));
    transfer_elements(std::span<T>(values));
  }

  void transfer_value(std::string& text) {
    text.resize(transfer_size(text.size()));
    transfer_elements(std::span<char>(text));
  }

  template <class T, std::size_t Size>
  void transfer_value(std::array<T, Size>& values) {
    transfer_elements(std::span<T>(values));
  }

  template <class T>
  void transfer_value(std::optional<T>& value) {
    if (transfer_size(value ? 1 : 0) != 0) transfer_value(value ? *value : value.emplace());
  }

  void transfer_value(SparseRows& rows) {
    const auto column_count = static_cast<Index>(transfer_size(rows.columns()));
    if (is_reading_) {
      std::vector<Offset> offsets;
      std::vector<Index> indices;
      std::vector<float> values;
      transfer(offsets, indices, values);
      rows = SparseRows(column_count, std::move(offsets), std::move(indices), std::move(values));
    } else {
      write_array(rows.offsets());
      write_array(rows.indices());
      write_array(rows.values());
    }
  }

  /// Writes and returns `size`, or reads the size that was written.
  std::size_t transfer_size(std::size_t size) {
    transfer_value(size);
    return size;
  }

  template <class T>
  void transfer_elements(std::span<T> values) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      is_reading_ ? read_bytes(std::as_writable_bytes(values)) : write_bytes(std::as_bytes(values));
    } else {
      for (T& value : values) transfer_value(value);
    }
  }

  template <class T>
  void write_array(std::span<const T> values) {
    transfer_size(values.size());
    write_bytes(std::as_bytes(values));
  }

  void write_bytes(std::span<const std::byte> bytes) {
    // A reallocation copies the message to new pages, whereas unused capacity is never touched.
    constexpr std::size_t growth_factor = 4;
    const std::size_t size = output_.size() + bytes.size();
    if (size > output_.capacity()) reserve_large(output_, growth_factor * size);
    output_.insert(output_.end(), bytes.data(), bytes.data() + bytes.size());  // pointers select memcpy
  }

  void read_bytes(std::span<std::byte> bytes) {
    require(bytes.size() <= input_.size(), "unexpected end of a rank's message: need {} bytes, {} remain",
            bytes.size(), input_.size());
    std::copy_n(input_.data(), bytes.size(), bytes.data());
    input_ = input_.subspan(bytes.size());
  }

  std::vector<std::byte> output_;
  std::span<const std::byte> input_;
  bool is_reading_ = false;
};

}  // namespace cfcomm::detail
