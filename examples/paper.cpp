// Builds the paper's pipeline from its stages, and evaluates it with and without predicted links.

#include <cstdio>
#include <exception>

#include <cfcomm/cfcomm.hpp>

int main() try {
  const auto ratings = cfcomm::generate({.users = 800, .items = 1200, .ratings = 8000});

  cfcomm::Pipeline pipeline{
      cfcomm::SimilarityGraph{cfcomm::similarity::Pearson{}, {.neighbours = cfcomm::unlimited}},
      cfcomm::Louvain{{.seed = 1}},
      cfcomm::LinkPredictor{cfcomm::link::Jaccard{}, {.keep = cfcomm::Fraction{0.2}}},
      cfcomm::TransitiveWeighter{cfcomm::weight::ProductOfMeans{}},
      cfcomm::UserKNNPredictor{cfcomm::rule::WeightedMean{}, {.k = cfcomm::unlimited}}};

  auto [train, test] = cfcomm::holdout(ratings, {.test_share = 0.2, .seed = 1});
  auto model = pipeline.fit(train, {.threads = 4});
  fmt::print("{}\n", cfcomm::evaluate(model, test));

  pipeline.links.reset();
  fmt::print("\nwithout links:\n{}\n", cfcomm::evaluate(pipeline.fit(train), test));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
