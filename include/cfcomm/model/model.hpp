#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/model/detail/id_queries.hpp>
#include <cfcomm/model/explanation.hpp>
#include <cfcomm/model/query_options.hpp>
#include <cfcomm/model/ranking.hpp>
#include <cfcomm/model/rating.hpp>
#include <cfcomm/model/visitor.hpp>
#include <cfcomm/predict/temporal/history.hpp>

namespace cfcomm {

/// A fitted recommender: an `Engine` with the ids of its users and items.
///
/// It is immutable, copies share their memory, and any number of threads may query it without locks. An
/// unknown id, including an integer that the id type cannot represent, is never an error: the result's
/// `Basis` reports the fallback. A query throws `OptionError` for an invalid option. Lists are in descending
/// order of score, with ties in order of `users()` or `items()`. A range of ids may be single-pass.
/// docs/queries.md gives the complexities.
template <class User, class Item>
class Model {
 public:
  using UserId = User;                    ///< The type of user ids.
  using ItemId = Item;                    ///< The type of item ids.
  using Picks = std::vector<Pick<Item>>;  ///< A recommendation list.

  /// Assigns ids to the users and items of `engine`.
  /// @throws Error with `ErrorCode::id_mismatch` unless there is one id per user and per item.
  Model(IdMap<User> users, IdMap<Item> items, Engine engine);

  /// The ids of the users that have entries or attributes.
  const IdMap<User>& users() const { return users_; }
  /// The ids of the items that have entries or attributes.
  const IdMap<Item>& items() const { return items_; }
  /// The attributes of `users()`; without ids if the model has none. O(1).
  Attributes<User> user_attributes() const { return attach_ids(engine_.attributes(Side::user), users_); }
  /// The attributes of `items()`, likewise.
  Attributes<Item> item_attributes() const { return attach_ids(engine_.attributes(Side::item), items_); }
  /// The model by index, with its terms, graphs and settings.
  const Engine& engine() const { return engine_; }

  /// Predicts the rating of `item` by `user`.
  /// @throws Error if `options.fallback` returns a rating that is not finite.
  Prediction predict(IdView<User> user, IdView<Item> item,
                     const PredictOptions<User, Item>& options = {}) const {
    return (this->*predict_)(user, item, options);
  }

  /// Predicts a range of (user, item) pairs in parallel.
  /// @return One prediction per pair, in order.
  template <class Pairs = std::initializer_list<std::pair<IdArgument<User>, IdArgument<Item>>>>
  std::vector<Prediction> predict_batch(Pairs&& pairs, const PredictOptions<User, Item>& options = {},
                                        const Execution& execution = {}) const {
    return detail::run_timed(execution, "predict", [&] {
      std::vector<Pair> indices;
      if constexpr (requires { pairs.size(); }) indices.reserve(static_cast<std::size_t>(pairs.size()));
      std::vector<std::pair<std::optional<User>, std::optional<Item>>> ids;  // only for the fallback
      for (const auto& [user, item] : pairs) {
        indices.push_back({users_.find(user), items_.find(item)});
        if (options.fallback) ids.emplace_back(detail::copy_id<User>(user), detail::copy_id<Item>(item));
      }
      std::vector<Prediction> predictions = cfcomm::predict(engine_, indices, execution);
      for (std::size_t i = 0; i < predictions.size(); ++i) {
        if (options.fallback) detail::apply_fallback(predictions[i], ids[i].first, ids[i].second, options);
        detail::round_and_clip(predictions[i], engine_.ratings().scale(), options);
      }
      return predictions;
    });
  }

  /// The top items for `user`; for an unknown user, the most popular items.
  Picks recommend(IdView<User> user, const ListOptions<Item>& options = {}) const {
    return (this->*recommend_)(user, options);
  }

  /// Recommends for a range of users in parallel, so `options.accept` must be thread-safe.
  /// @return One list per user, in order.
  template <class Users = std::initializer_list<IdArgument<User>>>
  std::vector<Picks> recommend_batch(Users&& users, const ListOptions<Item>& options = {},
                                     const Execution& execution = {}) const {
    return detail::run_timed(execution, "recommend", [&] {
      constexpr std::size_t users_per_chunk = 32;
      const std::vector<Index> indices = detail::lookup_indices(users_, users);
      const detail::ResolvedListOptions resolved(options, items_);
      std::vector<Picks> lists(indices.size());
      detail::parallel_for(
          execution, {"recommend", indices.size(), users_per_chunk}, [&](detail::Chunk chunk) {
            for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
              lists[i] =
                  recommend_for(engine_.profiles().get_profile(Side::user, indices[i]), resolved.filter());
            }
          });
      return lists;
    });
  }

  /// `recommend_batch` for `users()`.
  std::vector<Picks> recommend_all(const ListOptions<Item>& options = {},
                                   const Execution& execution = {}) const {
    return recommend_batch(users_.ids(), options, execution);
  }

  /// The items most similar to `item`, among those that share at least `options.min_shared` users with it.
  /// Under `ItemSimilarity::cosine`, predicted links then pad a short list if `options.fill` is set. Items
  /// with similar attributes precede those, and are the whole list of an item without entries.
  std::vector<Match<Item>> similar_items(IdView<Item> item, const ListOptions<Item>& options = {}) const {
    return find_similar_ids(Side::item, items_, {items_.find(item)}, options);
  }

  /// The items with the largest summed similarity to the items of `basket`. Under `ItemSimilarity::cosine`
  /// a score is the mean, and a short list is padded as by `similar_items`.
  template <class Items = std::initializer_list<IdArgument<Item>>>
  std::vector<Match<Item>> bought_together(Items&& basket, const ListOptions<Item>& options = {}) const {
    return find_similar_ids(Side::item, items_, detail::lookup_indices(items_, basket), options);
  }

  /// The users most similar to `user`, among those who share at least `options.min_shared` items with them.
  std::vector<Match<User>> similar_users(IdView<User> user, const ListOptions<User>& options = {}) const {
    return find_similar_ids(Side::user, users_, {users_.find(user)}, options);
  }

  /// The top users for `item`, by default among those without an entry for it.
  /// @throws Error with `ErrorCode::unsupported` if a ranking term does not override `Term::score_users`.
  std::vector<Match<User>> audience(IdView<Item> item, const ListOptions<User>& options = {}) const {
    const detail::ResolvedListOptions resolved(options, users_);
    const detail::WorkspaceGuard workspace(options.workspace);
    return detail::attach_ids(cfcomm::audience(engine_, items_.find(item), resolved.filter(), *workspace),
                              users_);
  }

  /// The addends of `predict(user, item)`.
  Explanation<User, Item> explain(IdView<User> user, IdView<Item> item,
                                  const ExplainOptions& options = {}) const {
    return explain_for(cfcomm::explain_rating, get_profile(user), item, options);
  }

  /// The addends of the score of `item` in `recommend(user)`.
  Explanation<User, Item> explain_score(IdView<User> user, IdView<Item> item,
                                        const ExplainOptions& options = {}) const {
    return explain_for(cfcomm::explain_score, get_profile(user), item, options);
  }

  /// The label of the user's community; empty for an unknown user, or a model without a user graph.
  std::optional<Index> community(IdView<User> user) const { return find_community(get_profile(user)); }

  /// The stored entries of `user`, latest first and then in order of id; empty for an unknown user.
  std::vector<HistoryEntry<Item>> get_history(IdView<User> user) const {
    std::vector<HistoryEntry<Item>> history;
    for (const auto& [item, value, event_count, time] :
         get_latest_entries(engine_.ratings(), get_profile(user))) {
      history.push_back({items_[item], value, event_count, time});
    }
    return history;
  }

  /// Folds in a user who was not in training, in O(n log n) for n entries and without a refit.
  /// @param entries A range of items, (item, rating) pairs or (item, rating, time) triples. Values are read
  /// in the model's `ValueDomain`. A time-aware model takes elements without a time as oldest first.
  /// @throws Error if a value is not valid in that domain.
  template <class Entries = std::initializer_list<std::pair<IdArgument<Item>, std::optional<float>>>>
  Visitor<User, Item> visitor(Entries&& entries) const {
    return {*this, no_index, entries};
  }

  /// As above, for a braced list of items.
  template <std::convertible_to<IdView<Item>> Id>
  Visitor<User, Item> visitor(std::initializer_list<Id> items) const {
    return {*this, no_index, items};
  }

  /// Combines the stored entries of `user`, if known, with a live session, and without a refit.
  /// @param user The user.
  /// @param session Later events, in any form that `visitor(entries)` accepts.
  /// @throws Error if a value is not valid in the model's `ValueDomain`.
  template <class Entries = std::initializer_list<std::pair<IdArgument<Item>, std::optional<float>>>>
  Visitor<User, Item> visitor(IdView<User> user, Entries&& session) const {
    return {*this, users_.find(user), session};
  }

  /// As above, for a braced list of items.
  template <std::convertible_to<IdView<Item>> Id>
  Visitor<User, Item> visitor(IdView<User> user, std::initializer_list<Id> session) const {
    return {*this, users_.find(user), session};
  }

  /// Builds the inverted indices that visitors and the similarity queries need, in O(ratings). Otherwise the
  /// first such query on a loaded model builds them.
  void prepare(const Execution& execution = {}) const {
    for (const WeightedTerm& weighted : engine_.terms()) weighted.term->prepare(execution);
  }

 private:
  friend class Visitor<User, Item>;

  template <class Id>
  static Attributes<Id> attach_ids(const AttributeTable& table, const IdMap<Id>& ids) {
    return table.node_count() > 0 ? Attributes<Id>(ids, table) : Attributes<Id>();
  }

  Profile get_profile(IdView<User> user) const {
    return engine_.profiles().get_profile(Side::user, users_.find(user));
  }

  BySide<Profile> get_profiles(const Profile& user, IdView<Item> item) const {
    return {user, engine_.profiles().get_profile(Side::item, items_.find(item))};
  }

  Prediction predict_by_id(IdView<User> user, IdView<Item> item,
                           const PredictOptions<User, Item>& options) const {
    return predict_for(get_profile(user), options.fallback ? detail::copy_id<User>(user) : std::nullopt, item,
                       options);
  }

  Picks recommend_by_id(IdView<User> user, const ListOptions<Item>& options) const {
    return recommend_for(get_profile(user), detail::ResolvedListOptions(options, items_).filter(),
                         options.workspace);
  }

  Prediction predict_for(const Profile& user, const std::optional<User>& user_id, IdView<Item> item,
                         const PredictOptions<User, Item>& options) const {
    Prediction prediction =
        cfcomm::predict(engine_, get_profiles(user, item), *detail::WorkspaceGuard(options.workspace));
    if (options.fallback) detail::apply_fallback(prediction, user_id, detail::copy_id<Item>(item), options);
    detail::round_and_clip(prediction, engine_.ratings().scale(), options);
    return prediction;
  }

  Picks recommend_for(const Profile& user, const CandidateFilter& filter,
                      Workspace* workspace = nullptr) const {
    return detail::attach_ids(cfcomm::recommend(engine_, user, filter, *detail::WorkspaceGuard(workspace)),
                              items_);
  }

  template <class Explain>
  Explanation<User, Item> explain_for(Explain explain_by_index, const Profile& user, IdView<Item> item,
                                      const ExplainOptions& options) const {
    return detail::attach_ids(explain_by_index(engine_, get_profiles(user, item), options), users_, items_);
  }

  template <class Id>
  std::vector<Match<Id>> find_similar_ids(Side side, const IdMap<Id>& ids, std::vector<Index> queries,
                                          const ListOptions<Id>& options) const {
    const detail::ResolvedListOptions resolved(options, ids);
    const detail::WorkspaceGuard workspace(options.workspace);
    return detail::attach_ids(find_similar(engine_, side, detail::make_index_set(std::move(queries)),
                                           options.min_shared, resolved.filter(), *workspace),
                              ids);
  }

  std::optional<Index> find_community(const Profile& user) const {
    const Index label = cfcomm::find_community(engine_, user, *detail::WorkspaceGuard());
    return label != no_index ? std::optional(label) : std::nullopt;
  }

  IdMap<User> users_;
  IdMap<Item> items_;
  Engine engine_;
  // The constructor binds the two common queries, so that they are compiled where a model is created, and not
  // again in every source file that calls them.
  decltype(&Model::predict_by_id) predict_;
  decltype(&Model::recommend_by_id) recommend_;
};

template <class User, class Item>
Model<User, Item>::Model(IdMap<User> users, IdMap<Item> items, Engine engine)
    : users_(std::move(users)),
      items_(std::move(items)),
      engine_(std::move(engine)),
      predict_(&Model::predict_by_id),
      recommend_(&Model::recommend_by_id) {
  detail::require(users_.size() == engine_.ratings().users() && items_.size() == engine_.ratings().items(),
                  {.code = ErrorCode::id_mismatch},
                  "an engine of {} users and {} items needs as many ids, got {} and {}",
                  engine_.ratings().users(), engine_.ratings().items(), users_.size(), items_.size());
  const RatingMatrix& snapshot = engine_.training().snapshot().ratings();
  detail::require(users_.sorted_count() == snapshot.users() && items_.sorted_count() == snapshot.items(),
                  {.code = ErrorCode::id_mismatch},
                  "the appended ids must be those that patches added to the engine; update the model with "
                  "compact = true first");
}

#ifdef CFCOMM_COMPILED
/// @cond
extern template Model<std::string, std::string>::Model(IdMap<std::string>, IdMap<std::string>, Engine);
/// @endcond
#endif

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/model-inl.hpp>
#endif
