#pragma once

#include <concepts>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/adaptors.hpp>
#include <cfcomm/data/detail/row_collector.hpp>
#include <cfcomm/data/detail/value_converter.hpp>
#include <cfcomm/model/detail/id_queries.hpp>
#include <cfcomm/model/detail/session.hpp>

namespace cfcomm {
namespace detail {

template <class T>
concept Triple = TupleLike<T> && std::tuple_size_v<T> == 3;

}  // namespace detail

template <class User, class Item>
class Model;

/// A fold-in user, as `Model::visitor` returns it. Each query computes the visitor's neighbours, community
/// and predicted links with the stages of the fit. It is immutable, and keeps its model alive.
template <class User, class Item>
class Visitor {
 public:
  /// As `Model::predict`.
  Prediction predict(IdView<Item> item, const PredictOptions<User, Item>& options = {}) const {
    return model_.predict_for(make_profile(), std::nullopt, item, options);
  }

  /// As `Model::recommend`.
  std::vector<Pick<Item>> recommend(const ListOptions<Item>& options = {}) const {
    return model_.recommend_for(make_profile(), detail::ResolvedListOptions(options, model_.items()).filter(),
                                options.workspace);
  }

  /// The addends of `predict(item)`.
  Explanation<User, Item> explain(IdView<Item> item, const ExplainOptions& options = {}) const {
    return model_.explain_for(cfcomm::explain_rating, make_profile(), item, options);
  }

  /// The addends of the score of `item` in `recommend()`.
  Explanation<User, Item> explain_score(IdView<Item> item, const ExplainOptions& options = {}) const {
    return model_.explain_for(cfcomm::explain_score, make_profile(), item, options);
  }

  /// The community that the visitor is assigned to; empty if the visitor has no neighbours.
  std::optional<Index> community() const { return model_.find_community(make_profile()); }

  /// A copy with these attributes, which replace any that the model has for the user.
  /// @param names A range of names, such as "age:25". Those that no user of the model has are ignored.
  /// @throws Error With `ErrorCode::unsupported` if the model was fitted without user attributes.
  template <class Names = std::initializer_list<std::string_view>>
  Visitor with_attributes(Names&& names) const {
    const AttributeTable& table = model_.engine().attributes(Side::user);
    detail::require(table.node_count() > 0, {.code = ErrorCode::unsupported},
                    "a visitor can have attributes only if the model was fitted with user_attributes");
    std::vector<Index> indices = detail::lookup_indices(table.names(), names);
    Visitor copy = *this;
    copy.unknown_attribute_count_ = static_cast<Index>(std::erase(indices, no_index));
    copy.attributes_ = detail::make_index_set(std::move(indices));
    return copy;
  }

  /// The number of names that `with_attributes` ignored.
  Index unknown_attributes() const { return unknown_attribute_count_; }

  /// The number of entries that were ignored because the model does not know their item.
  Index unknown_items() const { return unknown_item_count_; }

 private:
  friend class Model<User, Item>;

  template <class Entries>
  Visitor(Model<User, Item> model, Index user, Entries& input) : model_(std::move(model)) {
    const RatingMatrix& ratings = model_.engine().ratings();
    const detail::ValueConverter converter(ratings);
    constexpr double no_time = std::numeric_limits<double>::quiet_NaN();
    std::vector<Event> events;
    const auto add_entry = [&](IdView<Item> item, std::optional<double> rating, double time) {
      Entry entry{model_.items().find(item), rating ? static_cast<float>(*rating) : unrated};
      if (rating && !converter.convert(entry.value)) {
        detail::throw_for_subject(converter.make_error(entry.value),
                                  fmt::format("the visitor's item \"{}\"", detail::format_id<Item>(item)));
      }
      if (entry.index != no_index) events.push_back({entry.index, entry.value, time});
      unknown_item_count_ += Index{entry.index == no_index};
    };
    for (const auto& element : input) {
      if constexpr (std::convertible_to<decltype(element), IdView<Item>>) {
        add_entry(element, std::nullopt, no_time);
      } else if constexpr (detail::Triple<std::remove_cvref_t<decltype(element)>>) {
        const auto& [item, rating, time] = element;
        add_entry(item, rating, detail::to_epoch_seconds(time));
      } else {
        const auto& [item, rating] = element;
        add_entry(item, rating, no_time);
      }
    }
    session_ =
        detail::Session(ratings, user, std::move(events), model_.engine().reference_time().value_or(0));
  }

  Profile make_profile() const {
    Profile profile = session_.make_profile(model_.engine().profiles());
    if (attributes_) profile.attributes = *attributes_;
    return profile;
  }

  Model<User, Item> model_;
  detail::Session session_;
  std::optional<std::vector<Index>> attributes_;
  Index unknown_item_count_ = 0;
  Index unknown_attribute_count_ = 0;
};

}  // namespace cfcomm
