#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <cfcomm/data/attribute_table.hpp>
#include <cfcomm/predict/attribute_filter.hpp>

namespace cfcomm::detail {

/// An `AttributeFilter` whose names are resolved in a table.
class AttributePredicate {
 public:
  /// O(n log n) for n names. `table` must outlive the predicate's use.
  /// @throws OptionError For a name that is not in `table`, unless `filter.allow_unknown` is set.
  void reset(const AttributeFilter& filter, const AttributeTable& table) {
    table_ = &table;
    resolve_names(filter.all_of, filter.allow_unknown, all_of_);
    resolve_names(filter.any_of, filter.allow_unknown, any_of_);
    resolve_names(filter.none_of, filter.allow_unknown, none_of_);
  }

  bool operator()(Index node) const {
    const std::span<const Index> attributes = table_->get_attributes(node);
    return std::ranges::includes(attributes, all_of_) &&
           (any_of_.empty() || intersects(attributes, any_of_)) && !intersects(attributes, none_of_);
  }

  /// Sets `nodes` to a superset of the matching nodes, if the inverted index gives one of at most `max_size`.
  bool collect_superset(std::size_t max_size, std::vector<Index>& nodes) const {
    std::span<const Index> best = any_of_;
    std::size_t best_size = any_of_.empty() ? max_size + 1 : 0;
    for (const Index attribute : any_of_) best_size += get_nodes(attribute).size();
    for (const Index& attribute : all_of_) {
      if (get_nodes(attribute).size() >= best_size) continue;
      best = {&attribute, 1};
      best_size = get_nodes(attribute).size();
    }
    if (best_size > max_size) return false;
    nodes.clear();
    for (const Index attribute : best) {
      const std::span<const Index> members = get_nodes(attribute);
      nodes.insert(nodes.end(), members.begin(), members.end());
    }
    if (best.size() > 1) sort_and_deduplicate(nodes);
    return true;
  }

 private:
  static void sort_and_deduplicate(std::vector<Index>& indices) {
    std::sort(indices.begin(), indices.end());
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  }

  static bool intersects(std::span<const Index> attributes, std::span<const Index> set) {
    return !set.empty() && std::ranges::any_of(attributes, [&](Index attribute) {
      return std::binary_search(set.begin(), set.end(), attribute);
    });
  }

  std::span<const Index> get_nodes(Index attribute) const {
    return attribute != no_index ? table_->by_attribute()[attribute].indices : std::span<const Index>();
  }

  /// An unknown name becomes `no_index`, which no node has.
  void resolve_names(const std::vector<std::string>& names, bool allow_unknown,
                     std::vector<Index>& attributes) const {
    attributes.clear();
    for (const std::string& name : names) {
      attributes.push_back(table_->names().find(name));
      if (attributes.back() != no_index || allow_unknown) continue;
      require_option(!table_->empty(), "attributes",
                     "cannot filter by {:?}: the model has no attributes for this list", name);
      fail({ErrorCode::invalid_option, "attributes"},
           "no candidate has the attribute {:?}; the closest name is {:?}", name, find_closest_name(name));
    }
    sort_and_deduplicate(attributes);
  }

  /// The first name with the longest common prefix plus common suffix.
  const std::string& find_closest_name(const std::string& name) const {
    return *std::ranges::max_element(table_->names().ids(), {}, [&](const std::string& known) {
      const auto prefix_end = std::mismatch(name.begin(), name.end(), known.begin(), known.end()).first;
      const auto suffix_end = std::mismatch(name.rbegin(), name.rend(), known.rbegin(), known.rend()).first;
      return (prefix_end - name.begin()) + (suffix_end - name.rbegin());
    });
  }

  const AttributeTable* table_ = nullptr;
  std::vector<Index> all_of_;  // ascending, as are the other two
  std::vector<Index> any_of_;
  std::vector<Index> none_of_;
};

}  // namespace cfcomm::detail
