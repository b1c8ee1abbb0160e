// The program treats every id as an opaque string.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/ids.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm::cli {

using TextRatings = Ratings<std::string, std::string>;
using TextIds = IdMap<std::string>;
using TextPairs = std::vector<std::pair<std::string, std::string>>;

}  // namespace cfcomm::cli
