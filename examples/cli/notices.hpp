// Messages on standard error that several commands print.
#pragma once

#include <cfcomm/core/index.hpp>

#include "terminal.hpp"

namespace cfcomm::cli {

inline void report_modularity(double modularity, Index community_count, Index non_singleton_count) {
  print_notice("modularity {:.6f} with {} communities, {} of them with more than one member", modularity,
               community_count, non_singleton_count);
}

}  // namespace cfcomm::cli
