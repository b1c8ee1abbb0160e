#pragma once

#include <string>

#include <cfcomm/data/ids.hpp>

namespace cfcomm {

#ifdef CFCOMM_COMPILED
template IdMap<std::string>::IdMap(std::vector<std::string>);
#endif

}  // namespace cfcomm
