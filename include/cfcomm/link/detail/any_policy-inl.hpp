#pragma once

#include <cfcomm/link/any_policy.hpp>

namespace cfcomm {

#ifdef CFCOMM_COMPILED
template PolicyRegistry<AnyLinkScore> builtin_link_scores();
template PolicyRegistry<AnyLinkWeight> builtin_link_weights();
#endif

}  // namespace cfcomm
