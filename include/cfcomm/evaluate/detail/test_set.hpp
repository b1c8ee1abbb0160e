#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/convert.hpp>
#include <cfcomm/data/id_check.hpp>
#include <cfcomm/data/subset.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/model/model.hpp>

namespace cfcomm::detail {

/// Reads a container once, with the id types of `model`. An id that does not fit its type is an error.
template <class User, class Item, class Container>
Ratings<User, Item> read_test_set(const Model<User, Item>& model, Container& test) {
  const ValueDomain& domain = model.engine().ratings().domain();
  RatingsBuilder<User, Item> builder(
      {.feedback = domain.feedback, .unrated = domain.unrated_marker, .event_weights = domain.event_weights});
  RatingsAdaptor<std::remove_cv_t<Container>>::read(test, builder);
  return builder.build();
}

template <class User, class Item>
void check_test_spelling(const Model<User, Item>& model, const Ratings<User, Item>& test) {
  check_id_spelling(model.users(), test.users().ids(), "the test users");
  check_id_spelling(model.items(), test.items().ids(), "the test items");
}

template <class Id>
std::vector<Index> compute_id_ranks(const IdMap<Id>& ids) {
  UnionIndices indices;
  if (ids.sorted_count() < ids.size()) unite_ids(ids, {}, indices);
  return std::move(indices.first);
}

template <class User, class Item>
TestSet convert_test_set(const Model<User, Item>& model, const Ratings<User, Item>& test) {
  BySide<Index> counts{model.users().size(), model.items().size()};
  return {align(convert_values(test, model.engine().ratings()), model.users(), model.items()),
          {map_indices(model.users(), test.users(), counts.user),
           map_indices(model.items(), test.items(), counts.item)},
          {compute_id_ranks(model.users()), compute_id_ranks(model.items())}};
}

inline TestSet convert_test_set(const Engine& engine, const RatingMatrix& test) {
  return {convert_values(test, engine.ratings())};
}

}  // namespace cfcomm::detail
