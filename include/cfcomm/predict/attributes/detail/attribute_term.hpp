#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/predict/attributes/detail/attribute_graphs.hpp>
#include <cfcomm/predict/detail/patchable_term.hpp>

namespace cfcomm::detail {

inline constexpr std::string_view attribute_term_kind = "attribute-neighbours";

/// The term of `AttributeNeighbours`. A query's own neighbours are found on demand, so a visitor needs no
/// other code. Only `recommend` with item attributes, which follows edges backwards, needs stored graphs.
/// It is a term of the snapshot.
class AttributeTerm final : public RatingTerm,
                            public UpdatableTerm,
                            public SerializableTerm,
                            public PatchableTerm {
 public:
  /// The two addends of a rating estimate, before their weights and the fade.
  struct RatingFeatures {
    double bias = 0;
    double residual = 0;
  };

  /// Adopts stored graphs.
  AttributeTerm(AttributeOptions options, const Training& training, AttributeGraphs graphs);

  /// Builds the graphs, with links from the `previous` terms.
  /// @param item_weights The factor on each item's edges; by default, its fade times its popularity factor.
  AttributeTerm(AttributeOptions options, const Training& training, std::span<const Term* const> previous,
                const Execution& execution, std::vector<float> item_weights = {});

  const AttributeOptions& options() const { return options_; }
  const AttributeIndex& index() const { return index_; }
  /// For each item of the snapshot without entries, the weighted popularity of its neighbours.
  const Popularity& expected_popularity() const { return expected_popularity_; }

  /// The attributes that `node` brought, or else those of the table.
  std::span<const Index> get_attributes(const Profile& node) const {
    return node.attributes.value_or(training_.attributes(side()).get_attributes(node.index));
  }

  /// The attribute neighbours of `node` with their similarities, sorted by index; valid until the next call.
  std::span<const Entry> find_neighbours(const Profile& node, Workspace& workspace,
                                         Index max_count = unlimited) const;

  /// As `find_neighbours`, for ratings: an item's bias resembles only that of its closest neighbours.
  std::span<const Entry> find_rating_neighbours(const Profile& node, Workspace& workspace) const {
    constexpr Index max_item_count = 50;
    return find_neighbours(node, workspace, side() == Side::item ? max_item_count : unlimited);
  }

  /// As `score_items`, but as if a user who is scored by attributes had no entries.
  void append_unfaded_rows(const Profile& user, Workspace& workspace, std::vector<WeightedRow>& rows) const {
    side() == Side::user ? append_neighbour_rows(user, 1, workspace, rows)
                         : score_items(user, workspace, rows);
  }

  /// The features for `target`. If `contributions` is set, it receives the addends that the weights give.
  RatingFeatures compute_rating_features(const Profile& node, std::span<const Entry> neighbours,
                                         const Profile& target,
                                         std::vector<NeighbourContribution>* contributions = nullptr) const;

  std::string label() const override { return std::string(name_of(side())) + " attributes"; }
  std::string_view kind() const override { return attribute_term_kind; }
  Side side() const override { return options_.side; }
  void score_items(const Profile& user, Workspace& workspace, std::vector<WeightedRow>& rows) const override;
  void score_users(const Profile& item, Workspace& workspace, std::vector<WeightedRow>& rows) const override;
  void estimate_ratings(const Profile& node, std::span<const Profile> targets,
                        std::span<Prediction> estimates, Workspace& workspace,
                        std::vector<NeighbourContribution>* contributions) const override;
  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override;
  void save(Writer& writer) const override;

 private:
  struct Scratch {
    std::vector<Entry> neighbours;
  };

  void compute_expected_popularity();
  void append_neighbour_rows(const Profile& node, float fade, Workspace& workspace,
                             std::vector<WeightedRow>& rows) const;

  AttributeOptions options_;
  Training training_;
  AttributeIndex index_;
  AttributeGraphs graphs_;  // without nodes for users
  Popularity expected_popularity_;
  SparseRows likes_;  // for users: a 1 for each liked item
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/attributes/detail/attribute_term-inl.hpp>
#endif
