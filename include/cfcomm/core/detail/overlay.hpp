#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// A persistent sparse array: its versions share the values and the pages that an assignment leaves alone.
template <class T>
class Overlay {
 public:
  /// Null if `index` has no value.
  const T* find(Index index) const {
    const Page* const page = index / page_size < pages_.size() ? pages_[index / page_size].get() : nullptr;
    return page != nullptr ? (*page)[index % page_size].get() : nullptr;
  }

  /// The version in which the ascending `indices` have `values`.
  Overlay assign(std::span<const Index> indices, std::vector<T> values) const {
    Overlay result = *this;
    for (std::size_t i = 0; i < indices.size();) {
      const std::size_t number = indices[i] / page_size;
      if (number >= result.pages_.size()) result.pages_.resize(number + 1);
      std::shared_ptr<const Page>& slot = result.pages_[number];
      auto page = slot != nullptr ? std::make_shared<Page>(*slot) : std::make_shared<Page>();
      for (; i < indices.size() && indices[i] / page_size == number; ++i)
        (*page)[indices[i] % page_size] = std::make_shared<const T>(std::move(values[i]));
      slot = std::move(page);
    }
    return result;
  }

  /// The indices that have a value, in ascending order.
  std::vector<Index> collect_indices() const {
    std::vector<Index> indices;
    for (Index index = 0; index / page_size < pages_.size(); ++index) {
      if (find(index) != nullptr) indices.push_back(index);
    }
    return indices;
  }

 private:
  static constexpr Index page_size = 64;
  using Page = std::array<std::shared_ptr<const T>, page_size>;

  std::vector<std::shared_ptr<const Page>> pages_;
};

}  // namespace cfcomm::detail
