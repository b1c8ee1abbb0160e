#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/model/engine.hpp>
#include <cfcomm/storage/detail/model_registry.hpp>
#include <cfcomm/storage/detail/serialized_ids.hpp>
#include <cfcomm/storage/file_lock.hpp>

// The frame of a model file: signature, version, body, length and checksum.
namespace cfcomm::detail {

// As in PNG, any text-mode conversion of the file corrupts the signature.
inline constexpr std::string_view model_signature =
    "\x89"
    "cfcomm\r\n\x1a\n\x01";
inline constexpr std::uint64_t model_header_size = model_signature.size() + sizeof(std::uint32_t);
inline constexpr std::uint64_t model_trailer_size = 2 * sizeof(std::uint64_t);

void write_model_file(const std::filesystem::path& path, const BySide<SerializedIds>& ids,
                      const Engine& engine, const SaveOptions& options, const Execution& execution);

/// Errors, including those of `receive_ids`, get `path` and the code `invalid_model_file` where that applies.
Engine read_model_file(const std::filesystem::path& path,
                       FunctionRef<void(const BySide<SerializedIds>&)> receive_ids,
                       const ModelRegistry& registry, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/storage/detail/model_io-inl.hpp>
#endif
