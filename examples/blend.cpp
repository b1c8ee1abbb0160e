// Combines user-based and item-based kNN in one model, with explicit weights.

#include <cstdio>
#include <exception>

#include <cfcomm/cfcomm.hpp>

int main() try {
  const auto [train, test] = cfcomm::holdout(cfcomm::generate({}));

  const cfcomm::SimilarityGraph graph{cfcomm::similarity::Cosine{}, {.neighbours = 50, .shrinkage = 10}};
  const cfcomm::Pipeline users{graph, cfcomm::UserKNNPredictor{cfcomm::rule::Baseline{}, {.damping = 0.5}}};
  const cfcomm::Pipeline items{graph, cfcomm::ItemKNNPredictor{cfcomm::rule::Baseline{}, {.damping = 0.5}}};
  const cfcomm::Blend blend(
      {{users, {.rating = 0.6, .ranking = 1}}, {items, {.rating = 0.6, .ranking = 0.5}}}, {.weight = 0.1});

  fmt::print("{}\n", cfcomm::evaluate(blend.fit(train), test));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
