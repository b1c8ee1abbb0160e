// A user-defined term, association rules, that is fitted in a blend, explained, saved and loaded.

#include <cstdio>
#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/cfcomm.hpp>

using cfcomm::Index;
using cfcomm::Side;

/// Scores each item by the summed confidence of the rules "users who have A also have this item".
class RuleTerm : public cfcomm::SerializableTerm {
 public:
  explicit RuleTerm(cfcomm::Graph confidences) : confidences_(std::move(confidences)) {}

  std::string label() const override { return "association rules"; }

  void score_items(const cfcomm::Profile& user, cfcomm::Workspace& /*workspace*/,
                   std::vector<cfcomm::WeightedRow>& rows) const override {
    for (const Index item : user.seen.indices) rows.push_back({.row = confidences_[item], .via = item});
  }

  std::string_view kind() const override { return "association-rules"; }
  void save(cfcomm::Writer& writer) const override { writer.write_rows(confidences_); }

 private:
  cfcomm::Graph confidences_;
};

/// Fits and loads a `RuleTerm`.
struct AssociationRules {
  static constexpr std::string_view kind = "association-rules";
  float min_confidence = 0.3F;

  std::shared_ptr<const cfcomm::Term> fit_term(const cfcomm::Training& training,
                                               const cfcomm::Execution& /*execution*/) const {
    const cfcomm::RatingMatrix& ratings = training.ratings();
    cfcomm::SparseRows confidences(ratings.items());
    for (Index antecedent = 0; antecedent < ratings.items(); ++antecedent) {
      const cfcomm::Row users = ratings.seen(Side::item)[antecedent];
      std::vector<Index> counts(ratings.items());
      for (const Index user : users.indices) {
        for (const Index item : ratings.seen(Side::user)[user].indices) ++counts[item];
      }
      std::vector<cfcomm::Entry> row;
      for (Index item = 0; item < ratings.items(); ++item) {
        const float confidence = static_cast<float>(counts[item]) / static_cast<float>(users.size());
        if (item != antecedent && confidence >= min_confidence) row.push_back({item, confidence});
      }
      confidences.append(row);
    }
    return std::make_shared<RuleTerm>(cfcomm::Graph(std::move(confidences)));
  }

  std::shared_ptr<const cfcomm::Term> load_term(cfcomm::Reader& reader, const cfcomm::Training& training,
                                                const cfcomm::Execution& /*execution*/) const {
    return std::make_shared<RuleTerm>(reader.read_graph(training.ratings().items()));
  }
};
static_assert(cfcomm::TermMaker<AssociationRules> && cfcomm::TermLoader<AssociationRules>);

int main() try {
  const auto ratings = cfcomm::generate({.users = 200, .items = 100, .ratings = 3000});
  // The rules rank the items, and textbook kNN predicts the ratings.
  const cfcomm::Blend blend(
      {{AssociationRules{}, {.ranking = 1}}, {cfcomm::presets::textbook(), {.ranking = 0}}});
  const auto fitted = blend.fit(ratings);

  const std::filesystem::path file = "own_term.cfcomm";
  cfcomm::save_model(fitted, file);
  const auto model = cfcomm::load_model<std::string, std::string>(file, AssociationRules{});
  std::filesystem::remove(file);

  const auto picks = model.recommend("1", {.count = 3});
  for (const auto& pick : picks) {
    fmt::print("item {} scores {:.2f}\n", pick.item, pick.score);
    for (const auto& reason : model.explain_score("1", pick.item).reasons) {
      fmt::print("  {:+.2f} from {}, through item {}\n", reason.amount, reason.term,
                 reason.item.value_or("-"));
    }
  }
  return picks == fitted.recommend("1", {.count = 3}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
