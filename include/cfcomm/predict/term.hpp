#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/workspace.hpp>
#include <cfcomm/predict/index_remapping.hpp>
#include <cfcomm/predict/prediction.hpp>
#include <cfcomm/predict/training.hpp>

// A model is a sum of terms. `Term` is all that ranking needs; the other interfaces are opt-in, and a class
// may derive from any combination of them. examples/own_term.cpp has a complete term.
namespace cfcomm {

class Graph;
class Partition;
class Writer;
struct Links;

/// One addend of a score vector: the score of each index of `row` increases by `weight` times its value.
///
/// User-based terms emit a row of gains for each similar user, and item-based terms a row of similarities for
/// each of the user's items. One routine therefore ranks, filters and explains for every kind of term.
struct WeightedRow {
  /// Indices must be below the item count (in `Term::score_users`, the user count). The row must stay valid
  /// until the query ends, so it views the term's memory, or workspace memory that no other term overwrites.
  Row row{};
  float weight = 1;              ///< The factor on every value of `row`.
  float similarity = 0;          ///< If `via` is a user, the similarity that explanations report.
  Index via = no_index;          ///< The user or item that explanations name; `no_index` names neither.
  Side side = Side::item;        ///< Whether `via` is a user or an item.
  bool predicted = false;        ///< Whether the similarities are predicted links.
  bool from_attributes = false;  ///< Whether the similarities are those of attributes.
};

/// One neighbour's addend of a rating estimate.
struct NeighbourContribution {
  Index neighbour = 0;     ///< A node on the term's side.
  float weight = 0;        ///< Its similarity.
  float rating = 0;        ///< Its rating of the target.
  bool predicted = false;  ///< Whether the similarity is a predicted link.
  double amount = 0;       ///< The addend.
};

/// One fitted addend of a model's scores. It is immutable, and is called from many threads at once.
class Term {
 public:
  Term() = default;
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  /// The name of the term in explanations and error messages.
  virtual std::string label() const = 0;

  /// The name in `explain_score` of one of the rows that `score_items` emits.
  virtual std::string get_row_label(const WeightedRow& /*row*/) const { return label(); }

  /// Scores the items for one user, for `recommend` and `explain_score`.
  /// @param user A training profile, or a fold-in profile whose index is `no_index`.
  /// @param workspace Scratch memory of the calling thread.
  /// @param rows Receives rows whose weighted sum is the score vector. Its existing elements must be kept.
  virtual void score_items(const Profile& user, Workspace& workspace,
                           std::vector<WeightedRow>& rows) const = 0;

  /// Scores the users for one item, for `audience`; the transpose of `score_items`.
  /// @throws Error with `ErrorCode::unsupported`, unless overridden.
  virtual void score_users(const Profile& /*item*/, Workspace& /*workspace*/,
                           std::vector<WeightedRow>& /*rows*/) const {
    detail::fail({.code = ErrorCode::unsupported}, "audience: the term {:?} does not override score_users",
                 label());
  }

  /// Builds any state that the first query would otherwise build.
  virtual void prepare(const Execution& /*execution*/) const {}
};

/// A term that also estimates ratings. Other terms have no effect on `predict`, whatever their rating weight.
class RatingTerm : public virtual Term {
 public:
  /// The side whose nodes the term compares. A batch of pairs is grouped by it.
  virtual Side side() const = 0;

  /// Estimates the ratings between one node and several targets.
  /// @param node A training or fold-in profile on `side()`.
  /// @param targets Training or fold-in profiles on the other side.
  /// @param estimates Receives the estimate for each target, including the baseline.
  /// @param workspace Scratch memory of the calling thread.
  /// @param contributions If not null, there is one target, and this is set to its estimate's addends.
  virtual void estimate_ratings(const Profile& node, std::span<const Profile> targets,
                                std::span<Prediction> estimates, Workspace& workspace,
                                std::vector<NeighbourContribution>* contributions) const = 0;
};

/// The input of a term's part in `cfcomm::update`.
struct TermUpdate {
  const Training& training;         ///< The ratings after the changes.
  const IndexRemapping& remapping;  ///< The new index of each old user and item.
  /// The updated terms that precede this one, whose results it may reuse as in a fit.
  std::span<const Term* const> preceding_terms;
};

/// A term that supports `cfcomm::update`, which throws `ErrorCode::unsupported` for any other.
class UpdatableTerm : public virtual Term {
 public:
  /// Fits the same settings to new ratings. Erasure relies on it, so the result must hold nothing that was
  /// learned from the old ratings.
  virtual std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const = 0;

  /// As `refit`, which is the default, but may reuse what was learned about unchanged profiles.
  virtual std::shared_ptr<const Term> update(const TermUpdate& change, const Execution& execution) const {
    return refit(change, execution);
  }
};

/// A term that supports `save_model`, which throws `ErrorCode::unsupported` for any other. `load_model`
/// restores it through the `TermLoader` of the same kind.
class SerializableTerm : public virtual Term {
 public:
  /// The name of the term's class in a model file.
  virtual std::string_view kind() const = 0;

  /// Writes the term's settings and fitted state. The file already holds the `Training`.
  virtual void save(Writer& writer) const = 0;
};

/// A rating term that exposes its neighbour graph, communities and predicted links. Wherever a function takes
/// a `node`, it may be a fold-in profile.
class GraphTerm : public RatingTerm {
 public:
  /// The top-k measured neighbours of each node.
  virtual const Graph& graph() const = 0;

  /// The communities; a single one under `NoCommunities`.
  virtual const Partition& partition() const = 0;

  /// The predicted links; every row is empty under `NoLinks`.
  virtual const Links& links() const = 0;

  /// The community of `node`; `no_index` for a fold-in profile without neighbours.
  virtual Index get_community(const Profile& node, Workspace& workspace) const = 0;

  /// The summed gains of the community of `node`; empty unless there are several communities of users.
  virtual Row get_community_gains(const Profile& node, Workspace& workspace) const = 0;

  /// Sets `row` to every positive similarity of `node`, whether or not the graph stores it, in any order.
  virtual void compute_similarities(const Profile& node, Workspace& workspace,
                                    std::vector<Entry>& row) const = 0;

  /// Sets `row` to the neighbours that can contribute to the rating estimates of `node`, in any order.
  virtual void get_neighbours(const Profile& node, Workspace& workspace, std::vector<Entry>& row) const = 0;

  /// The common neighbours from which the link from `node` to `target` was predicted.
  virtual std::vector<Index> find_common_neighbours(const Profile& node, Index target,
                                                    Workspace& workspace) const = 0;
};

}  // namespace cfcomm
