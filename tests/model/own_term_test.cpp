// The opt-in interfaces of a user-defined term.

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/model/update.hpp>

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace own_term_test {

using namespace cfcomm;

/// Adds `score` to the last item for every user. `Interfaces` are its base classes.
template <class... Interfaces>
struct BoostTerm : Interfaces... {
  BoostTerm(const Training& training, float score) : boost{{training.ratings().items() - 1}, {score}} {}

  std::string label() const override { return "boost"; }
  void score_items(const Profile& /*user*/, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& rows) const override {
    rows.push_back({.row = boost.view()});
  }

  OwnedRow boost;
};

struct CompleteTerm : BoostTerm<UpdatableTerm, SerializableTerm> {
  CompleteTerm(const Training& training, float score, std::string_view kind_name = "boost")
      : BoostTerm(training, score), name(kind_name) {}

  std::string_view kind() const override { return name; }
  void save(Writer& writer) const override { writer.write_numbers(boost.values[0]); }
  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& /*execution*/) const override {
    return std::make_shared<CompleteTerm>(change.training, boost.values[0]);
  }

  std::string_view name;
};

struct BoostLoader {
  static constexpr std::string_view kind = "boost";
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& /*execution*/) {
    return std::make_shared<CompleteTerm>(training, reader.read_number<float>());
  }
};

/// Cosine kNN plus an `OwnTerm` with ranking weight 2.
template <class OwnTerm, class... Arguments>
test::Model fit_model(Arguments... arguments) {
  const test::Ratings ratings =
      make_ratings(test::Rows{{"a", "x", 5}, {"b", "x", 5}, {"b", "y", 5}, {"c", "z", 1}});
  const Training training(ratings.matrix());
  return {ratings.users(), ratings.items(),
          Engine(training, {{test::make_cosine_knn().fit_term(training)},
                            {std::make_shared<OwnTerm>(training, 3.0F, arguments...), {.ranking = 2}}})};
}

TEST_CASE("a term that only scores is ranked, filtered and explained, and does not affect ratings") {
  const test::Model model = fit_model<BoostTerm<Term>>();
  CHECK(model.recommend("a").at(0).score == 6);
  CHECK(test::get_ids(model.recommend("a")) == std::vector<std::string>{"z", "y"});
  CHECK(test::get_ids(model.recommend("a", {.deny = {"z"}})) == std::vector<std::string>{"y"});
  CHECK(model.visitor({"x"}).recommend().at(0).item == "z");
  const auto explanation = model.explain_score("a", "z", {.own_items_only = GENERATE(false, true)});
  REQUIRE(explanation.reasons.size() == 1);
  CHECK(explanation.reasons[0].term == "boost");
  CHECK(explanation.reasons[0].amount == 6);
  CHECK_FALSE((explanation.reasons[0].user || explanation.reasons[0].item));
  CHECK(test::collect_outputs(model).first ==
        test::collect_outputs(test::make_cosine_knn().fit(test::get_training_ratings(model))).first);
}

TEST_CASE("audience, update and save_model throw unsupported for a term that only scores") {
  const test::Model model = fit_model<BoostTerm<Term>>();
  const test::TemporaryDirectory directory;
  CHECK(test::capture_error([&] { model.audience("z"); }).code() == ErrorCode::unsupported);
  CHECK(test::capture_error([&] { update(model, {}); }).code() == ErrorCode::unsupported);
  CHECK(test::capture_error([&] { update(model, {.erase_users = {"c"}}); }).code() == ErrorCode::unsupported);
  CHECK(test::capture_error([&] { save_model(model, directory / "model"); }).code() ==
        ErrorCode::unsupported);
  CHECK(directory.count_files() == 0);
}

TEST_CASE("update calls refit for an UpdatableTerm that does not override update") {
  const test::Model updated =
      update(fit_model<CompleteTerm>(), {.add = make_ratings(test::Rows{{"c", "zz", 3}})});
  CHECK(updated.recommend("a").at(0).item == "zz");
}

TEST_CASE("load_model restores a SerializableTerm only through its TermLoader") {
  const test::Model model = fit_model<CompleteTerm>();
  const test::TemporaryDirectory directory;
  const auto path = directory / "model";
  save_model(model, path);
  CHECK(test::collect_outputs(load_model<std::string, std::string>(path, BoostLoader{})) ==
        test::collect_outputs(model));
  const Error error = test::capture_error([&] { load_model<std::string, std::string>(path); });
  CHECK(error.code() == ErrorCode::invalid_model_file);
  CHECK_THAT(error.cause(), test::contains_text("\"boost\""));
}

TEST_CASE("save_model throws if terms of different types have the same kind") {
  CHECK(test::capture_error([] { test::get_saved_bytes(fit_model<CompleteTerm>("knn")); }).code() ==
        ErrorCode::unsupported);
}

}  // namespace own_term_test
