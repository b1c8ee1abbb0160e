#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <span>
#include <system_error>
#include <vector>

#include <cfcomm/storage/atomic_file.hpp>
#include <cfcomm/storage/detail/checksum.hpp>
#include <cfcomm/storage/detail/model_body.hpp>
#include <cfcomm/storage/detail/model_io.hpp>

namespace cfcomm::detail {

/// Replaces a type-erased policy, so that a registry lists names and types but compiles no kernels.
struct PolicyPlaceholder {
  template <NamedPolicy Policy>
  explicit PolicyPlaceholder(const Policy& /*policy*/) {}
};

/// Rejects a policy that shares or inherits the name of a built-in one, since it would be loaded as that one.
inline void reject_builtin_policy_name(const PolicyRecord& record, std::string_view kind) {
  using Any = PolicyPlaceholder;
  for (const PolicyRegistry<Any>& registry :
       {builtin_measures<Any>(), builtin_communities<Any>(), builtin_link_scores<Any>(),
        builtin_link_weights<Any>(), builtin_rules<Any>()}) {
    registry.require_unique_name(record, kind);
  }
}

inline void read_exactly(std::istream& input, std::span<char> bytes) {
  require(input.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).good(),
          {.code = ErrorCode::io_error}, "a read of {} bytes failed", bytes.size());
}

inline Reader make_reader(std::istream& input, std::uint64_t offset, std::uint64_t size,
                          std::uint32_t version = model_format_version, const Execution& execution = {}) {
  input.seekg(static_cast<std::streamoff>(offset));
  return {[&input](std::span<char> bytes) { read_exactly(input, bytes); }, size, version, execution};
}

/// Verifies the signature, version, length and checksum in constant memory, and returns a reader of the body.
inline Reader open_model_body(std::istream& input, const Execution& execution) {
  const std::streamoff end = input.seekg(0, std::ios::end).tellg();
  require(end >= 0, {.code = ErrorCode::io_error}, "not a regular file");
  const auto size = static_cast<std::uint64_t>(end);
  std::vector<char> buffer(std::size_t{1} << 16U);
  const auto read_block = [&](std::uint64_t max_size) {
    const std::size_t block_size = std::min<std::uint64_t>(max_size, buffer.size());
    read_exactly(input, {buffer.data(), block_size});
    return std::string_view(buffer.data(), block_size);
  };

  input.seekg(0);
  require(size > 0, "the file is empty");
  require(model_signature.starts_with(read_block(std::min<std::uint64_t>(size, model_signature.size()))),
          "not a cfcomm model file");
  require(size >= model_header_size + model_trailer_size, "the file is truncated");
  const auto version = make_reader(input, model_signature.size(), size).read_number<std::uint32_t>();
  require(version >= 1 && version <= model_format_version,
          "the file has format version {}, but this release of cfcomm reads versions 1 to {}", version,
          model_format_version);

  const std::uint64_t trailer_offset = size - model_trailer_size;
  Reader trailer = make_reader(input, trailer_offset, model_trailer_size);
  require(trailer.read_number<std::uint64_t>() == size, "the file is truncated, or its trailer is corrupt");
  const auto expected_checksum = trailer.read_number<std::uint64_t>();
  Checksum checksum;
  input.seekg(0);
  for (std::uint64_t offset = 0; offset < trailer_offset; offset += buffer.size()) {
    execution.check_stop();
    checksum.add(read_block(trailer_offset - offset));
  }
  require(checksum.value() == expected_checksum, "the file is corrupt: the checksum does not match");
  return make_reader(input, model_header_size, trailer_offset - model_header_size, version, execution);
}

CFCOMM_INLINE void write_model_file(const std::filesystem::path& path, const BySide<SerializedIds>& ids,
                                    const Engine& engine, const SaveOptions& options,
                                    const Execution& execution) {
  AtomicFile file(path, options);
  Checksum checksum;
  std::uint64_t size = 0;
  const auto write_bytes = [&](std::string_view bytes) {
    file.write(bytes);
    checksum.add(bytes);
    size += bytes.size();
  };
  Writer writer(write_bytes, reject_builtin_policy_name, execution);
  write_bytes(model_signature);
  writer.write_numbers(model_format_version);
  write_model_body(writer, ids, engine);
  writer.write_numbers(size + model_trailer_size, checksum.value());
  file.commit();
}

CFCOMM_INLINE Engine read_model_file(const std::filesystem::path& path,
                                     FunctionRef<void(const BySide<SerializedIds>&)> receive_ids,
                                     const ModelRegistry& registry, const Execution& execution) {
  try {
    std::error_code ignored;
    require(!std::filesystem::is_directory(path, ignored), {.code = ErrorCode::io_error},
            "it is a directory");
    std::ifstream input(path, std::ios::binary);
    if (!input) throw Error(std::generic_category().message(errno), {.code = ErrorCode::io_error});
    Reader reader = open_model_body(input, execution);
    return read_model_body(reader, receive_ids, registry, execution);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    // An invalid value or option that was read from the file means an invalid model file.
    const bool keeps_code = error.code() == ErrorCode::io_error || error.code() == ErrorCode::memory_limit ||
                            error.code() == ErrorCode::unsupported;
    const std::string path_text = path.string();
    ErrorFields fields = keeps_code ? error.fields() : ErrorFields{.code = ErrorCode::invalid_model_file};
    fields.path = path_text;
    fail(fields, "cannot load the model: {}", error.cause());
  }
}

}  // namespace cfcomm::detail
