#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/data/attribute_table.hpp>

namespace cfcomm::detail {

/// Counts the entries of one list per group. The groups are the attributes of one kind, or all attributes.
class GroupCounter {
 public:
  /// Starts a list. `table` and `kind` must outlive it; an empty `kind` selects all attributes.
  void reset(const AttributeTable& table, std::string_view kind, Index max_per_group) {
    table_ = &table;
    kind_ = kind;
    max_per_group_ = max_per_group;
    full_member_count_ = 0;
    counts_.reset(max_per_group != unlimited ? table.names().size() : 0);
  }

  void add(Index node) {
    if (max_per_group_ == unlimited) return;
    for (const Index attribute : table_->get_attributes(node)) {
      if (is_group(table_->names()[attribute]) && ++counts_.get_or_insert(attribute).listed == max_per_group_)
        full_member_count_ += get_members(attribute).size();
    }
  }

  /// The summed sizes of the full groups.
  Offset full_member_count() const { return full_member_count_; }

  /// Sets `nodes` to those without a full group, in O(nodes + `full_member_count()`).
  void collect_eligible_nodes(std::vector<Index>& nodes) {
    is_eligible_.assign(table_->node_count(), 1);
    char* const flags = is_eligible_.data();
    for (const Index group : counts_.get_indices()) {
      if (counts_[group].listed < max_per_group_) continue;
      for (const Index member : get_members(group)) flags[member] = 0;
    }
    nodes.clear();
    const std::string_view bytes(flags, is_eligible_.size());
    for (std::size_t node = 0; (node = bytes.find(1, node)) != std::string_view::npos;
         ++node)  // as fast as memchr
      nodes.push_back(static_cast<Index>(node));
  }

  /// A full group of `node`, or `no_index`.
  Index find_full_group(Index node) const {
    if (full_member_count_ == 0) return no_index;
    for (const Index attribute : table_->get_attributes(node)) {
      if (counts_[attribute].listed == max_per_group_) return attribute;
    }
    return no_index;
  }

  /// Records that a member of the full `group` was rejected. Returns all members whenever the rejections have
  /// cost as much as excluding them at once would, so the total is at most twice the cheaper of the two.
  std::span<const Index> count_rejection(Index group) {
    constexpr Index exclusions_per_rejection = 32;
    const std::span<const Index> members = get_members(group);
    Index& rejected = counts_.get_or_insert(group).rejected;
    if (++rejected <= members.size() / exclusions_per_rejection) return {};
    rejected = 0;
    return members;
  }

  /// @throws OptionError If there is a cap, but no attribute has the kind. O(1) if a listed node has it.
  void require_known_kind() const {
    if (max_per_group_ == unlimited || kind_.empty() || !counts_.get_indices().empty()) return;
    const std::span<const std::string> names = table_->names().ids();
    if (std::ranges::any_of(names, [&](const std::string& name) { return is_group(name); })) return;
    require_option(!names.empty(), "group_by", "cannot group by {:?}: there are no attributes for this list",
                   kind_);
    constexpr std::size_t max_listed_count = 10;
    std::vector<std::string_view> kinds;
    std::string listed;
    for (const std::string& name : names) {
      const std::string_view kind = get_attribute_kind(name);
      if (kinds.size() == max_listed_count || std::ranges::contains(kinds, kind)) continue;
      listed += fmt::format("{}{:?}", kinds.empty() ? "" : ", ", kind);
      kinds.push_back(kind);
    }
    fail({ErrorCode::invalid_option, "group_by"},
         "no attribute has the kind {:?}; a kind is the part of a name before the colon, such as {}", kind_,
         listed);
  }

 private:
  struct Counts {
    Index listed;
    Index rejected;
  };

  std::span<const Index> get_members(Index group) const { return table_->by_attribute()[group].indices; }

  bool is_group(std::string_view name) const { return kind_.empty() || get_attribute_kind(name) == kind_; }

  const AttributeTable* table_ = nullptr;
  std::string_view kind_;
  Index max_per_group_ = unlimited;
  Offset full_member_count_ = 0;
  std::vector<char> is_eligible_;     // by node
  SparseAccumulator<Counts> counts_;  // by attribute
};

}  // namespace cfcomm::detail
