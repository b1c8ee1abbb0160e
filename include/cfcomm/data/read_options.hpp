#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/ratings_options.hpp>

namespace cfcomm {

/// Selects a column of a file by its name in the header, in any letter case, or by its number from 1.
struct Column {
  /// Leaves the column to be detected.
  Column() = default;
  /// Selects the column with this 1-based `number`.
  template <std::integral Number>
  Column(Number number) : text(std::to_string(number)) {}
  /// Selects by `name`, or by a number as text. For the rating or the time, "none" ignores that column.
  template <std::convertible_to<std::string_view> Name>
  Column(const Name& name) : text(std::string_view(name)) {}

  std::string text;  ///< The name or number; empty if the column is to be detected.
};

/// The column of each role. Those left empty are detected from the header, or else by position.
struct Columns {
  Column user{};    ///< The user id.
  Column item{};    ///< The item id.
  Column rating{};  ///< The rating, the count of implicit feedback, or the event type.
  Column time{};    ///< The timestamp: seconds since 1970, or a date with an optional time of day.
};

/// The structure of a text file.
enum class FileFormat : std::uint8_t {
  automatic,       ///< Detected from the first rows.
  table,           ///< One entry per row, in delimited columns.
  adjacency_list,  ///< Each row holds a user (or node), followed by all its items (or neighbours).
  matrix_market,   ///< The Matrix Market coordinate format.
};

/// The order of the fields in a numeric date such as 01/02/2024.
enum class DateOrder : std::uint8_t {
  automatic,    ///< The only order in which all dates of the column are valid.
  day_first,    ///< Day, month, year.
  month_first,  ///< Month, day, year.
  year_first,   ///< Year, month, day; needed only for two-digit years.
};

/// Overrides for the detection of a file's layout, and the options that `values()` returns.
struct ReadOptions {
  Columns columns{};             ///< The column of each role.
  std::string separator{};       ///< Any text; " " is any run of spaces and tabs. Detected if empty.
  std::optional<bool> header{};  ///< Whether the file has a header row. Detected if not set.
  char decimal = 0;              ///< '.' or ',': the decimal mark in 1,234 and 1.234. Detected if 0.
  /// Whether an unreadable time column is an error. Otherwise it is ignored unless repeated ratings need it.
  bool times = false;
  std::optional<Feedback> feedback{};           ///< Ratings or implicit feedback. Inferred if not set.
  std::optional<Scale> scale{};                 ///< A rating outside it is an error. Inferred if not set.
  std::optional<float> unrated{};               ///< The value that marks "seen but unrated"; may be NaN.
  Repeats repeats = Repeats::automatic;         ///< How repeated (user, item) pairs are merged.
  FileFormat format = FileFormat::automatic;    ///< The structure of the file.
  DateOrder date_order = DateOrder::automatic;  ///< The order of day and month in numeric dates.
  bool allow_empty = false;   ///< Whether a file without data rows gives an empty result, as for an update.
  bool verbatim_ids = false;  ///< Whether `\N`, `NULL` and `7.0` are ordinary ids, not nulls or integers.
  /// If not empty, the value column holds these event types. `columns.rating` selects it, unless it has a
  /// usual name such as "event_type".
  EventWeights event_weights{};

  /// The options that concern values rather than text.
  RatingsOptions values() const { return {feedback, scale, unrated, repeats, event_weights}; }

  /// @throws OptionError If a field is outside its range.
  void check() const {
    detail::require_option(separator.find_first_of("\"\r\n") == std::string::npos, "separator",
                           "read: separator must not contain a quote or a line break, got '{}'", separator);
    detail::require_option(decimal == 0 || decimal == '.' || decimal == ',', "decimal",
                           "read: decimal must be '.' or ',', got '{}'", decimal);
    values().check();
  }
};

/// The detected layout of a file. Columns count from 0 here.
struct Layout {
  std::string separator{};                ///< " " stands for any run of spaces and tabs.
  char decimal = 0;                       ///< '.' or ','; 0 if the file does not show which.
  std::size_t title_rows = 0;             ///< The number of title and comment rows above the table.
  std::vector<std::string> header{};      ///< The column names; empty without a header.
  std::size_t columns = 0;                ///< The number of columns, without trailing empty ones.
  std::size_t user = 0;                   ///< The user column.
  std::size_t item = 1;                   ///< The item column.
  std::optional<std::size_t> rating{};    ///< The value column, if any.
  std::optional<std::size_t> time{};      ///< The time column, if any, even if it was unreadable.
  bool guessed = false;                   ///< Whether roles were assigned by position despite a header.
  FileFormat format = FileFormat::table;  ///< The structure of the file; never `automatic`.
};

/// The numbers of rows that a reader skipped, by cause.
struct SkippedRows {
  std::uint64_t null_id_count = 0;  ///< An id is empty, `\N`, or a marker such as `NULL` among numeric ids.
  std::uint64_t null_value_count = 0;  ///< The rating or weight is empty, or a marker such as `NA`.
};

}  // namespace cfcomm
