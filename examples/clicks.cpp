// Recommends from implicit feedback (a play log), with explanations that name no other user.

#include <cstdio>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/cfcomm.hpp>

int main() try {
  // Pairs without a rating are implicit feedback, and duplicate pairs are summed.
  const std::vector<std::pair<int, std::string>> plays{
      {1, "bebop"},     {1, "bebop"}, {1, "swing"},     {2, "bebop"}, {2, "swing"},
      {2, "cool jazz"}, {3, "swing"}, {3, "cool jazz"}, {3, "blues"}, {4, "techno"},
      {4, "house"},     {5, "house"}, {5, "techno"},    {5, "blues"}};
  const cfcomm::Pipeline pipeline{cfcomm::SimilarityGraph{cfcomm::similarity::BM25{}},
                                  cfcomm::ItemKNNPredictor{}};
  const cfcomm::Model<int, std::string> model = pipeline.fit(plays);

  for (const auto& result : model.recommend(1, {.count = 3})) {
    fmt::print("{} ({})\n", result.item, name_of(result.basis));
    for (const auto& reason : model.explain_score(1, result.item, {.own_items_only = true}).reasons) {
      if (reason.item) fmt::print("  because you played {} ({:+.2f})\n", *reason.item, reason.amount);
    }
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
