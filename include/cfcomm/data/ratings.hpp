#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/adaptors.hpp>
#include <cfcomm/data/detail/assembly.hpp>
#include <cfcomm/data/detail/id_union.hpp>
#include <cfcomm/data/detail/row_collector.hpp>
#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/data/id_check.hpp>
#include <cfcomm/data/ids.hpp>
#include <cfcomm/data/rating_matrix.hpp>
#include <cfcomm/data/ratings_options.hpp>

namespace cfcomm {

/// The numbers of input rows that did not become entries of their own.
struct InputCounts {
  Offset repeated = 0;  ///< Rows that were merged into the entry of another row of the same pair.
  Offset skipped = 0;   ///< Rows of a file with a missing id or value.
};

/// A `RatingMatrix` with the ids of its users and items. Immutable, so copies share their memory.
template <class User, class Item>
class Ratings {
 public:
  using UserId = User;  ///< The type of user ids.
  using ItemId = Item;  ///< The type of item ids.

  /// Empty ratings.
  Ratings() = default;

  /// Assigns ids to the rows and columns of `matrix`. If some ids are appended, it sorts both by id.
  /// @throws Error With `ErrorCode::id_mismatch` unless there is one id per row and per column.
  Ratings(IdMap<User> users, IdMap<Item> items, RatingMatrix matrix, InputCounts counts = {})
      : users_(std::move(users)), items_(std::move(items)), matrix_(std::move(matrix)), counts_(counts) {
    detail::require(users_.size() == matrix_.users() && items_.size() == matrix_.items(),
                    {ErrorCode::id_mismatch},
                    "a matrix of {} users and {} items needs as many ids, got {} and {}", matrix_.users(),
                    matrix_.items(), users_.size(), items_.size());
    if (users_.sorted_count() < users_.size() || items_.sorted_count() < items_.size()) sort_by_id();
  }

  /// The user ids.
  const IdMap<User>& users() const { return users_; }
  /// The item ids.
  const IdMap<Item>& items() const { return items_; }
  /// The ratings by index.
  const RatingMatrix& matrix() const { return matrix_; }
  /// The number of entries, rated or not.
  Offset size() const { return matrix_.size(); }
  /// The number of input rows that were merged into the entry of another row of the same pair.
  Offset repeated() const { return counts_.repeated; }
  /// The number of rows of a file that were skipped for a missing id or value.
  Offset skipped() const { return counts_.skipped; }

  /// The value of the entry of `user` and `item`, which may be `unrated`; empty if there is no such entry.
  std::optional<float> find(IdView<User> user, IdView<Item> item) const {
    const Index row = users_.find(user);
    return row == no_index ? std::nullopt : matrix_.seen(Side::user)[row].find(items_.find(item));
  }

 private:
  void sort_by_id() {
    BySide<detail::UnionIndices> indices;
    users_ = detail::unite_ids(users_, {}, indices.user);
    items_ = detail::unite_ids(items_, {}, indices.item);
    matrix_ = detail::renumber_matrix(matrix_.flatten(), {indices.user.first, indices.item.first},
                                      {users_.size(), items_.size()});
  }

  IdMap<User> users_;
  IdMap<Item> items_;
  RatingMatrix matrix_;
  InputCounts counts_;
};

namespace detail {

template <class User, class Item>
std::string format_pair(IdView<User> user, IdView<Item> item) {
  return fmt::format(R"(user "{}" and item "{}")", format_id<User>(user), format_id<Item>(item));
}

/// `assemble_matrix` for rows whose indices refer to `users` and `items`.
template <class User, class Item>
Ratings<User, Item> assemble(const IdMap<User>& users, const IdMap<Item>& items, std::vector<Batch> batches,
                             const RatingsOptions& options, const ValueHints& hints, Offset skipped_count,
                             const Execution& execution) {
  const auto [matrix, duplicate_count] = assemble_matrix(
      std::move(batches), {users.size(), items.size()}, options, hints,
      [&](Index user, Index item) { return format_pair<User, Item>(users[user], items[item]); }, execution);
  return {users, items, matrix, {.repeated = duplicate_count, .skipped = skipped_count}};
}

}  // namespace detail

/// Collects rows one at a time, such as from a database cursor. `add` takes amortised O(1), and throws
/// `Error` for an id that does not fit its type, a value that violates the options, or a non-finite time.
template <Identifier User, Identifier Item>
class RatingsBuilder {
 public:
  /// @throws OptionError If `options` is invalid.
  explicit RatingsBuilder(const RatingsOptions& options = {}) : options_(options), validator_(options) {}

  /// Adds a row without a value: one click, or among ratings an entry that is seen but unrated.
  void add(IdView<User> user, IdView<Item> item) { add_row(user, item, unrated); }

  /// Adds a rating or a count. `rating` is a number, an optional that is empty for "seen but unrated", or the
  /// name of a type in `RatingsOptions::event_weights`.
  template <class Value>
  void add(IdView<User> user, IdView<Item> item, const Value& rating) {
    add_value(user, item, rating);
  }

  /// Adds an event. `time` is seconds since 1970, or a `std::chrono::time_point`. All rows or none have one.
  template <class Value, class Time>
  void add(IdView<User> user, IdView<Item> item, const Value& rating, const Time& time) {
    const double seconds = detail::to_epoch_seconds(time);
    if (add_value(user, item, rating)) rows_.add_time(seconds);
  }

  /// Sorts the ids, infers the `ValueDomain`, merges repeated pairs and leaves the builder empty.
  /// O(rows + ids log ids).
  /// @throws Error If only some rows have a time, the values are times, or `Repeats::error` applies.
  Ratings<User, Item> build();

 private:
  /// Returns false for an event whose type has the weight 0, which is omitted.
  template <class Value>
  bool add_value(IdView<User> user, IdView<Item> item, const Value& rating) {
    float value = unrated;
    if constexpr (requires { rating.has_value(); }) {
      if (rating.has_value()) return add_value(user, item, *rating);
    } else if constexpr (std::convertible_to<const Value&, std::string_view>) {
      const std::string_view type = rating;
      const EventWeight* const event = detail::find_event_weight(options_.event_weights, type);
      if (event == nullptr) [[unlikely]] {
        detail::throw_for_subject(
            detail::make_event_type_error(options_.event_weights, fmt::format("{:?}", type)),
            detail::format_pair<User, Item>(user, item));
      }
      if (event->weight == 0) return false;
      value = event->weight;
    } else if constexpr (std::is_constructible_v<float, Value>) {
      value = static_cast<float>(rating);
      if (!validator_.validate(value)) [[unlikely]]
        detail::throw_for_subject(validator_.make_error(value), detail::format_pair<User, Item>(user, item));
    } else {
      static_assert(std::same_as<Value, std::nullopt_t>,
                    "cfcomm: a rating must be a number, an optional number or the name of an event type");
    }
    add_row(user, item, value);
    has_values_ = true;
    return true;
  }

  // Both ids are converted before either is inserted, so a rejected row leaves no id behind.
  void add_row(detail::IdReference<User> user, detail::IdReference<Item> item, float value) {
    rows_.add({users_.add(user), items_.add(item), value});
  }

  RatingsOptions options_;
  detail::RatingValidator validator_;
  detail::IdTable<User> users_;
  detail::IdTable<Item> items_;
  detail::RowCollector rows_;
  bool has_values_ = false;
};

template <Identifier User, Identifier Item>
Ratings<User, Item> RatingsBuilder<User, Item>::build() {
  RatingsBuilder input = std::exchange(*this, RatingsBuilder(options_));
  BySide<std::vector<Index>> index_maps;
  const IdMap<User> users = detail::build_sorted_id_map(std::move(input.users_).release(), index_maps.user);
  const IdMap<Item> items = detail::build_sorted_id_map(std::move(input.items_).release(), index_maps.item);
  return detail::assemble(users, items, std::move(input.rows_).release(index_maps), options_,
                          {.has_values = input.has_values_ || users.size() == 0}, 0, {.threads = 1});
}

#ifdef CFCOMM_COMPILED
/// @cond
extern template Ratings<std::string, std::string> RatingsBuilder<std::string, std::string>::build();
/// @endcond
#endif

namespace detail {

/// Uses `static_assert`, because a failed constraint would list every overload of `make_ratings`.
template <class User, class Item, class Read>
auto build_ratings(const RatingsOptions& options, [[maybe_unused]] Read read) {
  static_assert(Identifier<User>, "cfcomm: the user id type needs a specialisation of cfcomm::IdTraits");
  static_assert(Identifier<Item>, "cfcomm: the item id type needs a specialisation of cfcomm::IdTraits");
  if constexpr (Identifier<User> && Identifier<Item>) {
    RatingsBuilder<User, Item> builder(options);
    read(builder);
    return builder.build();
  } else {
    return Ratings<int, int>();
  }
}

template <class Range, class GetUser, class GetItem, class... GetFields>
auto project_ratings(Range& range, const RatingsOptions& options, GetUser user, GetItem item,
                     GetFields... fields) {
  using Element = const ElementType<Range>&;
  constexpr bool is_invocable = std::invocable<GetUser&, Element> && std::invocable<GetItem&, Element> &&
                                (std::invocable<GetFields&, Element> && ...);
  static_assert(is_invocable,
                "cfcomm: each projection must be a member of the range's elements, or callable with one");
  if constexpr (is_invocable) {
    using User = StoredId<std::invoke_result_t<GetUser&, Element>>;
    using Item = StoredId<std::invoke_result_t<GetItem&, Element>>;
    return build_ratings<User, Item>(options, [&](auto& builder) {
      for (Element row : range)
        builder.add(std::invoke(user, row), std::invoke(item, row), std::invoke(fields, row)...);
    });
  } else {
    return Ratings<int, int>();
  }
}

template <class T>
concept Projection = !std::same_as<T, RatingsOptions>;

}  // namespace detail

/// Reads a container in one pass. Complexity and exceptions are those of `RatingsBuilder`.
/// @param source Has a `RatingsAdaptor`: tuples, nested maps, `Csr`, or with `eigen.hpp` a matrix.
/// @param options Declares what the values mean.
/// @return `Ratings` with the id types of the adaptor.
template <class Source>
auto make_ratings(Source&& source, const RatingsOptions& options = {}) {
  static_assert(
      RatingsSource<Source>,
      "cfcomm: this container needs projections for user, item and rating, or a cfcomm::RatingsAdaptor");
  if constexpr (RatingsSource<Source>) {
    using Adaptor = RatingsAdaptor<std::remove_cvref_t<Source>>;
    return detail::build_ratings<typename Adaptor::UserId, typename Adaptor::ItemId>(
        options, [&](auto& builder) { Adaptor::read(source, builder); });
  } else {
    return Ratings<int, int>();
  }
}

/// Reads a range of clicks in one pass. `user` and `item` are member pointers, or functions of an element.
template <class Range, class GetUser, class GetItem>
auto make_ratings(Range&& range, GetUser user, GetItem item, const RatingsOptions& options = {}) {
  return detail::project_ratings(range, options, user, item);
}

/// Reads a range of ratings or counts. `rating` returns a number, or an optional that is empty if unrated.
template <class Range, class GetUser, class GetItem, detail::Projection GetRating>
auto make_ratings(Range&& range, GetUser user, GetItem item, GetRating rating,
                  const RatingsOptions& options = {}) {
  return detail::project_ratings(range, options, user, item, rating);
}

/// Reads a range of events. `time` returns seconds since 1970, or any `std::chrono::time_point`.
template <class Range, class GetUser, class GetItem, class GetRating, detail::Projection GetTime>
auto make_ratings(Range&& range, GetUser user, GetItem item, GetRating rating, GetTime time,
                  const RatingsOptions& options = {}) {
  return detail::project_ratings(range, options, user, item, rating, time);
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/ratings-inl.hpp>
#endif
