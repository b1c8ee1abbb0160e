#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>

#include <cfcomm/data/detail/conversion.hpp>
#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/model/detail/engine_update.hpp>
#include <cfcomm/predict/detail/remap.hpp>

namespace cfcomm::detail {

inline bool has_erasure(const BySide<IndexChanges>& changes) {
  return !changes.user.erased.empty() || !changes.item.erased.empty();
}

/// The attributes of one side in the merged index space, without those of erased nodes.
inline AttributeTable merge_attributes(Side side, const Training& training, const IndexChanges& changes) {
  const AttributeTable& old = training.attributes(side);
  const AttributeTable& added = changes.attributes;
  require(old.node_count() > 0 || added.node_count() == 0, {.code = ErrorCode::unsupported},
          "the model was fitted without {0} attributes, so it has no weight for them; fit it again with "
          "{0}_attributes",
          name_of(side));
  if (old.node_count() == 0 || (added.node_count() == 0 && changes.erased.empty() &&
                                changes.merged_count == training.snapshot().ratings().count(side)))
    return old;

  std::vector<bool> is_final(changes.merged_count);
  for (const Index node : make_index_set(changes.erased)) is_final[node] = true;
  std::vector<std::string> names;
  std::vector<AttributeTable::Assignment> assignments;
  const auto append_table = [&](const AttributeTable& table, std::span<const Index> merged_index) {
    const auto first_name = static_cast<Index>(names.size());
    names.append_range(table.names().ids());
    for (Index node = 0; node < table.node_count(); ++node) {
      if (is_final[merged_index[node]]) continue;
      is_final[merged_index[node]] = true;
      for (const Index attribute : table.get_attributes(node))
        assignments.push_back({merged_index[node], first_name + attribute});
    }
  };
  append_table(added, changes.attributes_to_merged);
  append_table(old, changes.old_to_merged);
  return {changes.merged_count, std::move(names), assignments};
}

/// `merged` without the removed and erased entries, and without the users and items that have neither entries
/// nor attributes left.
inline CompactPart apply_removals(const RatingMatrix& merged, const BySide<AttributeTable>& attributes,
                                  const BySide<IndexChanges>& changes) {
  if (changes.user.removed.empty() && !has_erasure(changes)) {
    CompactPart whole{merged, {std::vector<Index>(merged.users()), std::vector<Index>(merged.items())}};
    for (const Side side : {Side::user, Side::item}) {
      std::iota(whole.source_indices[side].begin(), whole.source_indices[side].end(), Index{0});
    }
    return whole;
  }

  const SparseRows& rows = merged.seen(Side::user);
  RowMask mask{.is_selected = std::vector<bool>(rows.entries(), true)};
  const auto remove_entry = [&](Index user, Index item) {
    if (user == no_index) return;
    const std::span<const Index> items = rows[user].indices;
    const auto found = std::lower_bound(items.begin(), items.end(), item);
    if (found == items.end() || *found != item) return;
    mask.is_selected[rows.offsets()[user] + static_cast<Offset>(found - items.begin())] = false;
  };
  for (std::size_t i = 0; i < changes.user.removed.size(); ++i) {
    remove_entry(changes.user.removed[i], changes.item.removed[i]);
  }
  for (const Index user : make_index_set(changes.user.erased)) {
    for (const Index item : rows[user].indices) remove_entry(user, item);
  }
  for (const Index item : make_index_set(changes.item.erased)) {
    for (const Index user : merged.seen(Side::item)[item].indices) remove_entry(user, item);
  }
  BySide<std::vector<Index>> described;
  for (const Side side : {Side::user, Side::item}) {
    for (Index node = 0; node < attributes[side].node_count(); ++node) {
      if (!attributes[side].get_attributes(node).empty()) described[side].push_back(node);
    }
  }
  CompactPart remaining = select_compact_part(merged, mask, described);
  remaining.matrix = remaining.matrix.with_inferred_scale();  // the old scale could reveal an erased rating
  return remaining;
}

/// The nodes that earlier patches added or changed count as new or changed again.
inline IndexRemapping make_remapping(const Training& old, const BySide<IndexChanges>& changes,
                                     const BySide<std::vector<Index>>& merged_indices) {
  IndexRemapping remapping;
  for (const Side side : {Side::user, Side::item}) {
    const IndexChanges& side_changes = changes[side];
    const std::vector<Index> merged_to_new =
        invert_remapping(merged_indices[side], side_changes.merged_count);
    const auto get_new_index = [&](Index merged) {
      return merged != no_index ? merged_to_new[merged] : no_index;
    };
    std::vector<Index>& new_index = remapping.new_index[side];
    new_index.assign(side_changes.old_to_merged.size(), no_index);
    for (Index node = 0; node < old.snapshot().ratings().count(side); ++node)
      new_index[node] = get_new_index(side_changes.old_to_merged[node]);

    std::vector<Index> changed = side_changes.added_to_merged;
    changed.append_range(side_changes.removed);
    for (const Index node : old.collect_patched_nodes(side))
      changed.push_back(side_changes.old_to_merged[node]);
    std::ranges::transform(changed, changed.begin(), get_new_index);
    const std::vector<Index> old_index =
        invert_remapping(new_index, static_cast<Index>(merged_indices[side].size()));
    for (Index node = 0; node < old_index.size(); ++node) {
      if (old_index[node] == no_index) changed.push_back(node);
    }
    remapping.changed[side] = make_index_set(std::move(changed));
  }
  return remapping;
}

CFCOMM_INLINE UpdatedEngine update_engine(const Engine& engine, const RatingMatrix& added,
                                          const BySide<IndexChanges>& changes, const Execution& execution) {
  std::vector<WeightedTerm> terms = engine.terms();
  for (const WeightedTerm& weighted : terms) {
    require(dynamic_cast<const UpdatableTerm*>(weighted.term.get()) != nullptr,
            {.code = ErrorCode::unsupported},
            "the model cannot be updated: its term {:?} is not an UpdatableTerm", weighted.term->label());
  }
  BySide<AttributeTable> attributes{merge_attributes(Side::user, engine.training(), changes.user),
                                    merge_attributes(Side::item, engine.training(), changes.item)};
  // Untimed additions would otherwise discard the times that the model needs.
  const std::optional<double> default_time =
      engine.reference_time() ? engine.ratings().latest_time() : std::nullopt;
  auto [ratings, merged_indices] = apply_removals(
      merge_matrices(
          {engine.ratings().flatten(execution), changes.user.old_to_merged, changes.item.old_to_merged},
          {added, changes.user.added_to_merged, changes.item.added_to_merged},
          {changes.user.merged_count, changes.item.merged_count}, execution, default_time),
      attributes, changes);
  require(ratings.size() > 0, "the update would leave the model with no ratings");

  const IndexRemapping remapping = make_remapping(engine.training(), changes, merged_indices);
  for (const Side side : {Side::user, Side::item}) {
    if (attributes[side].node_count() <= ratings.count(side)) continue;
    attributes[side] = attributes[side].renumber(
        invert_remapping(merged_indices[side], changes[side].merged_count), ratings.count(side));
  }
  const Training training(Profiles(ratings, engine.profiles().biases().options, execution), attributes,
                          execution);
  std::vector<const Term*> preceding_terms;
  for (WeightedTerm& weighted : terms) {
    const auto& term = dynamic_cast<const UpdatableTerm&>(*weighted.term);
    const TermUpdate change{training, remapping, preceding_terms};
    weighted.term = has_erasure(changes) ? term.refit(change, execution) : term.update(change, execution);
    preceding_terms.push_back(weighted.term.get());
  }
  return {
      Engine(training, std::move(terms), engine.prior(), engine.item_similarity(), engine.tasks(), execution),
      std::move(merged_indices)};
}

}  // namespace cfcomm::detail
