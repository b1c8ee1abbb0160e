#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <cfcomm/data/detail/text/strings.hpp>

namespace cfcomm::detail::text {

/// The meaning of a column. Edge lists use the first three for source, target and weight; label tables use
/// the first two for id and text.
enum Role : std::size_t { user_role, item_role, value_role, time_role };
inline constexpr std::array all_roles{user_role, item_role, value_role, time_role};

/// The known column names of one role, as lists for `contains_word`.
struct RoleNames {
  std::string_view role{};  ///< The role's name in messages; empty if the table has no such role.
  std::string_view strong{};
  std::string_view weak{};  ///< Used only if the header has no strong name.
};

enum class TableKind : std::uint8_t { ratings, pairs, edges, labels, attributes };

/// The roles of one kind of table.
struct Schema {
  TableKind kind;
  std::array<RoleNames, 4> names;
};

inline constexpr RoleNames user_names{
    "user",
    " user uid usr customer client reviewer member visitor rater listener reader player buyer shopper ",
    " username reviewername customername account person profile profilename subscriber student critic "
    "session email emailaddress "};
inline constexpr RoleNames item_names{
    "item",
    " item iid movie film product asin isbn book song track artist business anime game article sku "
    "lineitemsku stockcode video recipe joke beer album show place restaurant hotel course app venue ",
    " title movietitle booktitle itemname productname moviename artistname parentasin content object page "
    "url "};
inline constexpr RoleNames rating_names{"rating", " rating ratings rate stars star overall ",
                                        " score value weight count counts plays playcount listencount clicks "
                                        "views quantity qty lineitemquantity vote grade preference "};
inline constexpr RoleNames event_type_names{"event type",
                                            " eventtype event eventname action actiontype behavior behaviour "
                                            "behaviortype behaviourtype interactiontype ",
                                            " type interaction activity "};
inline constexpr RoleNames non_rating_names{
    "other", " order invoice transaction price unitprice total revenue cost year "};
inline constexpr RoleNames time_names{
    "time", " timestamp time date datetime ts unixreviewtime unixtime epoch eventtime ",
    " createdat ratedat created when purchasedat orderedat "};

inline constexpr Schema ratings_schema{TableKind::ratings,
                                       {user_names, item_names, rating_names, time_names}};
inline constexpr Schema events_schema{TableKind::ratings,
                                      {user_names, item_names, event_type_names, time_names}};
inline constexpr Schema pairs_schema{TableKind::pairs, {user_names, item_names}};
inline constexpr Schema edges_schema{
    TableKind::edges,
    {RoleNames{"source",
               " source from src node1 fromnode sourcenode srcnode user1 fromuser truster trustor follower ",
               " id user node u head origin start sender parent citing "},
     RoleNames{"target",
               " target to dst node2 tonode targetnode dstnode user2 touser trustee followee friend other "
               "neighbour neighbor ",
               " v tail dest destination end receiver recipient child cited "},
     RoleNames{"weight", " weight ", " value similarity score trust strength count w "}}};
inline constexpr Schema labels_schema{
    TableKind::labels,
    {RoleNames{"id", " id node item movie film product isbn asin sku stockcode book user ",
               " artist song track key "},
     RoleNames{"text", " title name label text community ",
               " movietitle booktitle description cluster group "}}};
inline constexpr Schema attributes_schema{TableKind::attributes, {}};

/// Lower case, without ASCII spaces and punctuation: "User-ID" becomes "userid".
inline std::string normalize_name(std::string_view name) {
  std::string word;
  for (const char c : name) {
    if (is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80) word += to_lower(c);
  }
  return word;
}

/// How well a column name matches a role, in ascending order.
enum class NameMatch : std::uint8_t {
  none,
  weak,                ///< "account"
  weak_with_suffix,    ///< "account_id"; also "book_rating"
  strong_with_suffix,  ///< "user_key"
  strong,              ///< "user"
  strong_with_id,      ///< "user_id"
};

/// Whether a normalized name is that of a date that belongs to a user or an item rather than to an event.
inline bool is_attribute_date_name(std::string_view word) {
  for (const std::string_view part : {"birth", "release", "signup", "regist", "join", "publi", "expir"}) {
    if (word.contains(part)) return true;
  }
  return false;
}

inline NameMatch match_name(std::string_view name, const RoleNames& names) {
  constexpr std::size_t max_name_length = 64;
  if (name.size() > max_name_length) return NameMatch::none;
  // Units and types follow the name, as in "Rating (1-5)" and "user_id:token".
  const std::string normalized = normalize_name(name.substr(0, name.find_first_of("([:")));
  const std::string_view word = normalized;
  const bool is_rating = names.role == rating_names.role;
  const bool is_event_type = names.role == event_type_names.role;
  const bool is_time = names.role == time_names.role;
  for (const std::string_view suffix : {"id", "idx", "key", "no", "number", "code", "email"}) {
    if (is_rating || is_event_type || is_time || !word.ends_with(suffix)) continue;
    const std::string_view stem = word.substr(0, word.size() - suffix.size());
    if (contains_word(names.strong, stem)) {
      return suffix == "id" ? NameMatch::strong_with_id : NameMatch::strong_with_suffix;
    }
    if (contains_word(names.weak, stem)) return NameMatch::weak_with_suffix;
  }
  if (contains_word(names.strong, word)) return NameMatch::strong;
  if (is_rating && word.ends_with("rating") && !word.starts_with("av") && !word.starts_with("mean")) {
    return NameMatch::weak_with_suffix;
  }
  if (is_time && (word.ends_with("date") || word.ends_with("datetime") || word.contains("timestamp"))) {
    return is_attribute_date_name(word) ? NameMatch::none : NameMatch::weak;
  }
  return contains_word(names.weak, word) ? NameMatch::weak : NameMatch::none;
}

inline bool is_role_name(std::string_view name, const RoleNames& names) {
  return match_name(name, names) != NameMatch::none;
}

/// Whether the first name of `header` is what pandas or R call a column of row numbers.
inline bool starts_with_index_name(std::span<const std::string> header) {
  if (header.size() <= 2 || header[1].starts_with("Unnamed") || header[1].starts_with("...")) return false;
  const std::string_view name = header[0];
  return name.empty() || name == "X" || name == "...1" ||
         contains_word(" unnamed0 index level0 rownames rowname rownumber rowid ", normalize_name(name));
}

/// Whether `name` is that of a column of free text, which cannot be a rating or an event type.
inline bool is_free_text_name(std::string_view name) {
  return contains_word(" remark remarks note notes comment comments description title name country ",
                       normalize_name(name));
}

/// A constant-time filter: false if the first two letters of `name` start no strong user or item name.
inline bool may_be_id_name(std::string_view name) {
  static constexpr std::array<std::uint32_t, 26> second_letters = [] {
    std::array<std::uint32_t, 26> masks{};
    for (const std::string_view list : {user_names.strong, item_names.strong}) {
      for (std::size_t i = 0; i + 2 < list.size(); ++i) {
        if (list[i] == ' ') masks[static_cast<std::size_t>(list[i + 1] - 'a')] |= 1U << (list[i + 2] - 'a');
      }
    }
    return masks;
  }();
  return name.size() > 2 && !is_digit(name.back()) && is_letter(name[0]) && is_letter(name[1]) &&
         (second_letters[static_cast<std::size_t>(to_lower(name[0]) - 'a')] >> (to_lower(name[1]) - 'a') &
          1U) != 0;
}

}  // namespace cfcomm::detail::text
