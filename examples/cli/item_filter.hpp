#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/model/query_options.hpp>

#include "id_checks.hpp"
#include "input_flags.hpp"

namespace cfcomm::cli {

/// The file of `--allow` or `--deny`: one set of items for all users, or a set per user.
class ItemFilter {
 public:
  ItemFilter(Flags& flags, std::string flag, const std::string& help) : flag_(std::move(flag)) {
    flags.add_input_file(flag_, path_, help);
  }

  /// Reads the file, if the flag was given. Its users are checked against `users`.
  void load(const Context& context, const TextIds& users, const TextIds& items) {
    if (path_.empty()) return;
    const IdList list = load_id_list(context, path_);
    check_file_ids(flag_, list.ids, items);
    check_file_ids(flag_ + " (users)", list.users, users);
    if (list.users.empty()) global_items_.emplace(items, list.ids);
    for (std::size_t i = 0; i < list.users.size(); ++i) items_by_user_[list.users[i]].push_back(list.ids[i]);
  }

  bool is_per_user() const { return !items_by_user_.empty(); }

  /// Returns null unless the file applies to all users.
  const IdSet<std::string>* get_global_items() const { return global_items_ ? &*global_items_ : nullptr; }

  /// Returns the items of `user` in a per-user file; empty if it has no row of `user`.
  std::vector<std::string> get_user_items(const std::string& user) const {
    const auto entry = items_by_user_.find(user);
    return entry != items_by_user_.end() ? entry->second : std::vector<std::string>();
  }

 private:
  std::string flag_;
  std::string path_;
  std::optional<IdSet<std::string>> global_items_;
  std::map<std::string, std::vector<std::string>> items_by_user_;
};

}  // namespace cfcomm::cli
