// Released versions wrote the files in tests/model/files/ from generated ratings. Never regenerate them.

#include <filesystem>
#include <string>
#include <vector>

#include <cfcomm/model/update.hpp>

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/source_tree.hpp"
#include "support/test.hpp"

namespace released_files_test {

using namespace cfcomm;
using test::near;

TEST_CASE("a version 1 file with every kind of term loads, and gives the released results") {
  const std::filesystem::path file = test::get_source_directory() / "tests/model/files/version-1.model";
  const test::Model model = load_model<std::string, std::string>(file);
  CHECK(model.engine().ratings().size() == 70);
  CHECK(model.engine().terms().size() == 6);
  const test::TemporaryDirectory directory;
  save_model(model, directory / "migrated.model");
  CHECK(test::collect_outputs(load_model<std::string, std::string>(directory / "migrated.model")) ==
        test::collect_outputs(model));

  const auto [predictions, lists] = test::collect_outputs(model);
  double rating_sum = 0;
  for (const Prediction& prediction : predictions) rating_sum += prediction.rating;
  double score_sum = 0;
  for (const auto& list : lists) {
    for (const auto& pick : list) score_sum += pick.score;
  }
  CHECK_THAT(rating_sum, near(1068.39708, 1e-3));
  CHECK_THAT(score_sum, near(47.19057, 1e-4));
  CHECK(test::get_ids(model.recommend("1", {.count = 3})) == std::vector<std::string>{"1", "20", "7"});

  const auto visitor = model.visitor({{"1", 5}, {"4", 3}});
  CHECK_THAT(visitor.predict("2").rating, near(3.60009, 1e-4));
  CHECK_THAT(visitor.recommend().at(0).score, near(0.72906, 1e-4));
  CHECK(update(model, {.add = make_ratings(test::Rows{{"new", "1", 5}})}).users().size() == 17);
}

}  // namespace released_files_test
