#include "query.hpp"

std::string get_top_item(const cfcomm::Model<std::string, std::string>& model, const std::string& user) {
  const auto items = model.recommend(user, {.count = 1});
  return items.empty() || model.predict(user, items[0].item).rating < 4 ? "nothing" : items[0].item;
}
