#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/model/model.hpp>
#include <cfcomm/storage/detail/model_io.hpp>

namespace cfcomm {

/// A user-defined policy or kind of term that `load_model` can be extended with.
template <class Extension>
concept ModelExtension = NamedPolicy<Extension> || TermLoader<Extension>;

/// Writes `model`, including its training ratings, to one file, which is replaced atomically and durably.
/// @param model The model to save.
/// @param path The file, whose `FileLock` is taken while it is replaced.
/// @param options Callbacks for waiting and for cancellation.
/// @param execution The threads that compress the model. The file does not depend on it.
/// @throws Error with `ErrorCode::io_error` if writing fails, or with `ErrorCode::unsupported` if a term is
/// not a `SerializableTerm` or a policy has no name of its own. An existing file is then unchanged.
/// @throws Cancelled if `options` or `execution` requests it, likewise.
template <class User, class Item>
void save_model(const Model<User, Item>& model, const std::filesystem::path& path,
                const SaveOptions& options = {}, const Execution& execution = {}) {
  detail::write_model_file(path, {detail::serialize_ids(model.users()), detail::serialize_ids(model.items())},
                           model.engine(), options, execution);
}

/// Reads a model that `save_model` wrote with the same id types, in O(file size).
/// @param path The model file.
/// @param execution The resources to use.
/// @param extensions An instance of each user-defined policy and `TermLoader` that the model uses.
/// @throws Error with `ErrorCode::io_error` if reading fails, or with `ErrorCode::invalid_model_file` if the
/// file is of another format, truncated, corrupt or too new, has other id types, or names an unknown policy
/// or kind of term.
template <class User, class Item, ModelExtension... Extensions>
Model<User, Item> load_model(const std::filesystem::path& path, const Execution& execution,
                             const Extensions&... extensions) {
  detail::ModelRegistry registry = detail::make_builtin_registry();
  (registry.add(extensions), ...);
  IdMap<User> users;
  IdMap<Item> items;
  const auto receive_ids = [&](const BySide<detail::SerializedIds>& ids) {
    users = detail::deserialize_ids<User>(ids.user);
    items = detail::deserialize_ids<Item>(ids.item);
  };
  Engine engine = detail::read_model_file(path, receive_ids, registry, execution);
  return {std::move(users), std::move(items), std::move(engine)};
}

/// As above, with the default `Execution`.
template <class User, class Item, ModelExtension... Extensions>
Model<User, Item> load_model(const std::filesystem::path& path, const Extensions&... extensions) {
  return load_model<User, Item>(path, Execution{}, extensions...);
}

}  // namespace cfcomm
