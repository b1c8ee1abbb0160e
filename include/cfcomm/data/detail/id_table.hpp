#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/index.hpp>
#include <cfcomm/data/id_traits.hpp>

namespace cfcomm::detail {

/// A 64-bit hash of an id. It is injective for integers, and for bytes if its top bit is clear.
struct Fingerprint {
  std::uint64_t bits;
};

template <class Word>
std::uint64_t load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Packs up to seven bytes with their count, and hashes longer input. If `Padded`, eight bytes are readable
/// whatever the size, which saves a branch.
template <bool Padded = false>
inline Fingerprint compute_byte_fingerprint(std::string_view bytes) {
  const std::size_t size = bytes.size();
  const char* const data = bytes.data();
  if (size >= 8) {
    std::uint64_t hash = size;
    for (std::size_t i = 0; i + 8 < size; i += 8) hash = mix_bits(hash ^ load<std::uint64_t>(data + i));
    return {mix_bits(hash ^ load<std::uint64_t>(data + size - 8)) | std::uint64_t{1} << 63U};
  }
  const auto byte = [&](std::size_t i) { return load<std::uint8_t>(data + i) << (8 * i); };
  std::uint64_t bits = std::uint64_t{size} << 56U;
  if constexpr (Padded && std::endian::native == std::endian::little) {
    bits |= load<std::uint64_t>(data) & ((std::uint64_t{1} << (8 * size)) - 1);
  } else {
    if (size > 0)
      bits |= byte(0) | byte(size / 4) | byte(size / 2) | byte(size - 1 - size / 4) | byte(size - 1);
    if (size > 5) bits |= byte(2) | byte(size - 3);
  }
  return {bits};
}

template <class Id>
Fingerprint compute_fingerprint(IdReference<Id> id) {
  if constexpr (std::same_as<Id, std::string>) {
    return compute_byte_fingerprint(id);
  } else if constexpr (std::integral<Id> && sizeof(Id) <= 8) {
    return {static_cast<std::uint64_t>(id)};
  } else {
    return compute_byte_fingerprint(IdTraits<Id>::to_bytes(id));
  }
}

/// Assigns indices to ids in insertion order: a hash table with linear probing and a load factor up to 0.5.
template <class Id>
class IdTable {
 public:
  IdTable() { rehash(0); }

  /// Adopts distinct ids.
  explicit IdTable(std::vector<Id> ids) : ids_(std::move(ids)) {
    check_count();
    rehash(ids_.size());
    constexpr Index prefetch_distance = 16;
    for (Index index = 0; index < ids_.size(); ++index) {
      if (index + prefetch_distance < ids_.size())
        prefetch(compute_fingerprint<Id>(ids_[index + prefetch_distance]));
      insert_slot({compute_fingerprint<Id>(ids_[index]).bits, index});
    }
  }

  Index size() const { return static_cast<Index>(ids_.size()); }
  const std::vector<Id>& ids() const { return ids_; }
  std::vector<Id> release() && { return std::move(ids_); }

  Index find(IdReference<Id> id) const { return find(id, compute_fingerprint<Id>(id)); }

  /// Returns the index of `id`, inserting it if it is new.
  Index add(IdReference<Id> id) { return add(id, compute_fingerprint<Id>(id)); }

  [[gnu::always_inline]] Index add(IdReference<Id> id, Fingerprint hash) {
    const Index index = find(id, hash);
    return index != no_index ? index : append(id, hash);
  }

  /// Prefetches the slot of `hash`: lookups in a large table are bound by memory latency.
  void prefetch(Fingerprint hash) const { __builtin_prefetch(&slots_[get_first_slot(hash.bits)]); }

  /// Returns whether no other id has the fingerprint `hash`.
  static bool is_injective(Fingerprint hash) {
    return (std::integral<Id> && sizeof(Id) <= 8) || hash.bits >> 63U == 0;
  }

 private:
  static constexpr std::size_t max_cached_slot_count = 32'768;

  struct Slot {
    std::uint64_t hash = 0;
    Index index = no_index;
  };

  /// Fibonacci hashing. It uses the top bits, so a rehash fills the new table sequentially.
  std::size_t get_first_slot(std::uint64_t hash) const {
    return static_cast<std::size_t>(hash * 0x9E3779B97F4A7C15U >> shift_);
  }

  /// Strings are compared only from eight bytes up, and up to sixteen without a call.
  static bool are_equal(IdReference<Id> a, IdReference<Id> b) {
    if constexpr (std::same_as<Id, std::string>) {
      const auto are_words_equal = [&](std::size_t i) {
        return load<std::uint64_t>(&a[i]) == load<std::uint64_t>(&b[i]);
      };
      return a.size() == b.size() &&
             (a.size() <= 16 ? are_words_equal(0) && are_words_equal(a.size() - 8) : a == b);
    } else {
      return !IdTraits<Id>::less(a, b) && !IdTraits<Id>::less(b, a);
    }
  }

  [[gnu::always_inline]] Index find(IdReference<Id> id, Fingerprint hash) const {
    for (std::size_t i = get_first_slot(hash.bits);; i = (i + 1) & mask_) {
      const Slot slot = slots_[i];
      if (slot.index == no_index) return no_index;
      if (slot.hash == hash.bits && (is_injective(hash) || are_equal(ids_[slot.index], id)))
        return slot.index;
    }
  }

  [[gnu::noinline]] Index append(IdReference<Id> id, Fingerprint hash) {
    const auto index = static_cast<Index>(ids_.size());
    // Every collision costs a mispredicted branch, so the load factor is 0.25 while the table fits the cache.
    if ((slots_.size() < max_cached_slot_count ? 4 : 2) * ids_.size() >= slots_.size()) rehash(slots_.size());
    ids_.emplace_back(id);
    check_count();
    insert_slot({hash.bits, index});
    return index;
  }

  void check_count() const {
    require(ids_.size() <= max_ids, "the number of distinct ids exceeds max_ids = {}", max_ids);
  }

  void insert_slot(Slot slot) {
    std::size_t i = get_first_slot(slot.hash);
    while (slots_[i].index != no_index) i = (i + 1) & mask_;
    slots_[i] = slot;
  }

  void rehash(std::size_t count) {
    const std::vector<Slot> old_slots =
        std::exchange(slots_, make_large_vector<Slot>(std::bit_ceil(std::max<std::size_t>(2 * count, 16))));
    mask_ = slots_.size() - 1;
    shift_ = std::countl_zero(std::uint64_t{mask_});
    for (const Slot slot : old_slots) {
      if (slot.index != no_index) insert_slot(slot);
    }
  }

  std::vector<Id> ids_;
  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  int shift_ = 0;
};

}  // namespace cfcomm::detail
