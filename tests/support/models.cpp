#include "support/models.hpp"

namespace test {

Ratings make_sparse_ratings(std::uint64_t seed) {
  return cfcomm::generate({.users = 90, .items = 120, .ratings = 500, .groups = 3, .seed = seed});
}

Rows make_rows(const Ratings& ratings) {
  Rows rows;
  for (cfcomm::Index user = 0; user < ratings.users().size(); ++user) {
    for (const auto [item, value] : ratings.matrix().seen(cfcomm::Side::user)[user]) {
      rows.emplace_back(ratings.users()[user], ratings.items()[item], value);
    }
  }
  return rows;
}

Ratings get_training_ratings(const Model& model) {
  return {model.users(), model.items(), model.engine().ratings()};
}

cfcomm::Pipeline make_cosine_knn(cfcomm::Side side, const cfcomm::AnyRule& rule) {
  return {cfcomm::SimilarityGraph{cfcomm::similarity::Cosine{}}, cfcomm::KNNPredictor{side, rule}};
}

cfcomm::Pipeline make_linked_knn(cfcomm::Side side) {
  using namespace cfcomm;
  return {SimilarityGraph{similarity::Cosine{}, {.neighbours = 8}}, Louvain{},
          LinkPredictor{link::ResourceAllocation{}, {.keep = 4}}, TransitiveWeighter{weight::RandomWalk{}},
          KNNPredictor{side, rule::Baseline{}, {.damping = 0.5, .normalisation = 0.5}}};
}

cfcomm::Blend make_linked_blend() {
  return cfcomm::Blend(
      {{make_linked_knn(cfcomm::Side::user), {0.6, 1}}, {make_linked_knn(cfcomm::Side::item), {0.5, 0.7}}},
      {.weight = 0.05, .discount = 0.2, .appeal = 1});
}

Outputs collect_outputs(const Model& model, const cfcomm::Execution& execution) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& user : model.users().ids()) {
    for (const std::string& item : model.items().ids()) pairs.emplace_back(user, item);
  }
  return std::pair(model.predict_batch(pairs, {}, execution), model.recommend_all({}, execution));
}

}  // namespace test
