#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/id_spelling.hpp>
#include <cfcomm/data/id_check.hpp>

namespace cfcomm {
namespace detail {

inline std::uint16_t hash_normal_form(std::string_view normal_form) {
  return static_cast<std::uint16_t>(mix_bits(compute_byte_fingerprint(normal_form).bits));
}

/// The indices of `known` whose normal forms may be among `normal_forms`. The cached hashes keep an update
/// with a few new ids from normalising all known ones.
inline std::vector<Index> find_spelling_candidates(const IdMap<std::string>& known,
                                                   std::span<const std::string> normal_forms) {
  const std::vector<std::uint16_t>& hashes = known.get_spelling_hashes().get([&] {
    std::vector<std::uint16_t> result(known.sorted_count());
    for (Index index = 0; index < result.size(); ++index)
      result[index] = hash_normal_form(normalize_id(known[index]));
    return result;
  });
  std::vector<bool> is_listed(std::size_t{1} << 16U);
  for (const std::string& form : normal_forms) is_listed[hash_normal_form(form)] = true;
  std::vector<Index> candidates;
  for (Index index = 0, count = known.size(); index < count; ++index) {
    if (index >= hashes.size() || is_listed[hashes[index]]) candidates.push_back(index);
  }
  return candidates;
}

}  // namespace detail

CFCOMM_INLINE void check_id_spelling(const IdMap<std::string>& known, std::span<const std::string> ids,
                                     std::string_view description) {
  std::vector<bool> is_matched(known.size());
  std::size_t matched_count = 0;
  detail::IdTable<std::string> normal_forms;    // of the unmatched ids
  std::vector<std::string_view> unmatched_ids;  // one per normal form
  for (const std::string& id : ids) {
    if (const Index index = known.find(id); index != no_index) {
      matched_count += std::size_t{!is_matched[index]};
      is_matched[index] = true;
    } else if (normal_forms.add(detail::normalize_id(id)) == unmatched_ids.size()) {
      unmatched_ids.push_back(id);
    }
  }
  if (unmatched_ids.empty()) return;

  const auto throw_mismatch = [&](std::string_view id, std::string_view known_id) {
    detail::fail(
        {ErrorCode::id_mismatch},
        R"({} differ from the known ids in spelling, by {}: "{}" against "{}"; write ids the same way in both inputs)",
        description, detail::describe_spelling(id, known_id), id, known_id);
  };
  std::size_t mismatch_count = 0;
  std::string_view example;
  std::string_view known_example;
  for (const Index index : detail::find_spelling_candidates(known, normal_forms.ids())) {
    const Index form = normal_forms.find(detail::normalize_id(known[index]));
    if (form == no_index) continue;
    const std::string_view id = unmatched_ids[form];
    if (detail::strip_zero_fraction(id) == detail::strip_zero_fraction(known[index]))
      throw_mismatch(id, known[index]);
    if (is_matched[index]) continue;  // `ids` has both spellings, so it distinguishes them
    ++mismatch_count;
    example = id;
    known_example = known[index];
  }
  // Lost leading zeros affect only the ids that had them, so many other ids may match.
  constexpr std::size_t min_systematic_count = 10;
  const bool is_systematic = mismatch_count >= min_systematic_count &&
                             10 * mismatch_count >= std::max(matched_count, 2 * unmatched_ids.size());
  if (is_systematic || (mismatch_count > matched_count && 2 * mismatch_count >= unmatched_ids.size()))
    throw_mismatch(example, known_example);
}

}  // namespace cfcomm
