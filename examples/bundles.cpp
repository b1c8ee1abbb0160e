// Item-based queries: similar items, basket completion, an item's audience, and a filtered top-k list.

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <cfcomm/cfcomm.hpp>

int main() try {
  const auto purchases = cfcomm::generate({.values = cfcomm::Values::clicks});
  const cfcomm::Pipeline pipeline{cfcomm::SimilarityGraph{cfcomm::similarity::Jaccard{}},
                                  cfcomm::ItemKNNPredictor{}};
  const auto model = pipeline.fit(purchases);

  for (const auto& [item, similarity] : model.similar_items("9", {.count = 3})) {
    fmt::print("similar to item 9: {} ({:.3f})\n", item, similarity);
  }
  for (const auto& [item, score] : model.bought_together({"9", "17"}, {.count = 3})) {
    fmt::print("bought with 9 and 17: {} ({:.3f})\n", item, score);
  }
  for (const auto& [user, score] : model.audience("9", {.count = 3})) {
    fmt::print("audience of item 9: user {} ({:.3f})\n", user, score);
  }

  const std::vector<std::string> in_stock{"1", "2", "9", "17", "25", "33", "41"};
  const cfcomm::IdSet stock(model.items(), in_stock);
  for (const auto& result : model.recommend("1", {.count = 3, .deny = {"2"}, .allow_set = &stock})) {
    fmt::print("in stock for user 1: {}\n", result.item);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
