#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/ids.hpp>

namespace cfcomm::detail {

/// The ids of one side as a model file stores them, so that the rest of the file needs no templates.
struct SerializedIds {
  std::string type_name;
  std::vector<std::uint32_t> lengths{};
  std::string bytes{};       ///< The concatenation of all ids.
  Index appended_count = 0;  ///< The number of ids that follow the ascending ones.
};

template <class Id>
SerializedIds serialize_ids(const IdMap<Id>& ids) {
  SerializedIds serialized{.type_name = std::string(IdTraits<Id>::name()),
                           .appended_count = ids.size() - ids.sorted_count()};
  for (Index index = 0; index < ids.size(); ++index) {
    const std::size_t offset = serialized.bytes.size();
    serialized.bytes += IdTraits<Id>::to_bytes(ids[index]);
    serialized.lengths.push_back(static_cast<std::uint32_t>(serialized.bytes.size() - offset));
  }
  return serialized;
}

template <class Id>
IdMap<Id> deserialize_ids(const SerializedIds& serialized) {
  require(serialized.type_name == IdTraits<Id>::name(), {ErrorCode::invalid_model_file},
          "the file has ids of type {:?}, but {:?} was requested", serialized.type_name,
          IdTraits<Id>::name());
  std::string_view remaining = serialized.bytes;
  std::vector<Id> sorted;
  std::vector<Id> appended;
  sorted.reserve(serialized.lengths.size());
  for (const std::uint32_t length : serialized.lengths) {
    require(length <= remaining.size(), {ErrorCode::invalid_model_file},
            "an id has length {}, but {} bytes of ids remain", length, remaining.size());
    const bool is_appended = sorted.size() + serialized.appended_count >= serialized.lengths.size();
    (is_appended ? appended : sorted).push_back(IdTraits<Id>::from_bytes(remaining.substr(0, length)));
    remaining.remove_prefix(length);
  }
  return IdMap<Id>(std::move(sorted)).append(appended);
}

}  // namespace cfcomm::detail
