// Evaluates a model on held-out ratings, compares two models, and cross-validates one.

#include <cstdio>
#include <exception>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/presets/pipelines.hpp>

int main() try {
  const auto ratings = cfcomm::generate();

  const auto [train, test] = cfcomm::holdout(ratings, {.test_share = 0.2, .seed = 1});
  const cfcomm::Metrics linked = cfcomm::evaluate(cfcomm::presets::paper().fit(train), test);
  fmt::print("{}\n\n", linked);

  cfcomm::Pipeline without_links = cfcomm::presets::paper();
  without_links.links.reset();
  const cfcomm::Metrics plain = cfcomm::evaluate(without_links.fit(train), test);
  const cfcomm::Comparison comparison = cfcomm::compare(plain, linked, {.seed = 1});
  fmt::print("{}\n\n", comparison);
  if (const auto& ndcg = comparison.by_history[0].ndcg; ndcg && ndcg->is_clear()) {
    fmt::print("Links change nDCG by {:+.4f} for users with at most five ratings.\n\n", ndcg->change());
  }

  const auto folds =
      cfcomm::cross_validate(cfcomm::presets::textbook(), ratings, {.folds = 5}, {.reach = false});
  fmt::print("{}\n", folds);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
