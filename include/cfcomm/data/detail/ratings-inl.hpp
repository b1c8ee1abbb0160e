#pragma once

#include <string>

#include <cfcomm/data/ratings.hpp>

namespace cfcomm {

#ifdef CFCOMM_COMPILED
template Ratings<std::string, std::string> RatingsBuilder<std::string, std::string>::build();
#endif

}  // namespace cfcomm
