#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace cfcomm::detail {

/// A value that its first reader computes. Lock-free: concurrent first readers each compute it, and the first
/// to finish publishes its own.
template <class T>
class Lazy {
 public:
  template <class Compute>
  const T& get(Compute compute) const {
    const T* published = published_;
    if (published != nullptr) return *published;
    auto value = std::make_unique<const T>(compute());
    if (!published_.compare_exchange_strong(published, value.get())) return *published;
    owner_ = std::move(value);
    return *owner_;
  }

 private:
  mutable std::atomic<const T*> published_ = nullptr;  // set once
  mutable std::unique_ptr<const T> owner_;
};

}  // namespace cfcomm::detail
