#pragma once

#include <string>

#include <cfcomm/model/model.hpp>

namespace cfcomm {

#ifdef CFCOMM_COMPILED
template Model<std::string, std::string>::Model(IdMap<std::string>, IdMap<std::string>, Engine);
#endif

}  // namespace cfcomm
