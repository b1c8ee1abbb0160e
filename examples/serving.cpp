// Serves queries from several threads while updated models replace the current one.

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/cfcomm.hpp>

using Model = cfcomm::Model<std::string, std::string>;

/// Holds the current model. Copying a model copies a few shared pointers, so the lock is held briefly.
class ModelHolder {
 public:
  explicit ModelHolder(Model model) : model_(std::move(model)) {}

  Model get() const {
    const std::scoped_lock lock(mutex_);
    return model_;
  }

  void set(Model next) {
    const std::scoped_lock lock(mutex_);
    std::swap(model_, next);
  }

 private:
  mutable std::mutex mutex_;
  Model model_;
};

int main() try {
  ModelHolder current(cfcomm::fit(cfcomm::generate({})));

  std::atomic<std::uint64_t> served_count = 0;
  const auto serve = [&](const std::stop_token& stop) {
    do {
      const Model model = current.get();
      served_count += model.recommend("7").size();
      served_count += model.visitor({{"1", 5}, {"9", 4}, {"2", 1}}).recommend({.count = 5}).size();
    } while (!stop.stop_requested());
  };
  {
    const std::jthread first(serve);
    const std::jthread second(serve);

    const std::vector<std::tuple<std::string, std::string, float>> added{{"new-user", "1", 5},
                                                                         {"7", "25", 2}};
    current.set(cfcomm::update(current.get(), {.add = cfcomm::make_ratings(added), .remove = {{"7", "3"}}}));
    current.set(cfcomm::update(current.get(), {.erase_users = {"12"}}));
  }
  fmt::print("served {} items; the new user should try item {}\n", served_count.load(),
             current.get().recommend("new-user").at(0).item);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
