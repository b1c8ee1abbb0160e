#pragma once

#include <string>

#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/data/detail/text/ratings_reader.hpp>
#include <cfcomm/data/read.hpp>

namespace cfcomm {

CFCOMM_INLINE RatingsFile read_ratings_file(const TextInput& input, const ReadOptions& options,
                                            const Execution& execution) {
  return detail::run_timed(execution, "read", [&] {
    detail::text::RatingsReader reader(input, options, execution);
    return RatingsFile{reader.read(), reader.get_layout(), reader.get_skipped_rows(),
                       reader.get_time_error()};
  });
}

CFCOMM_INLINE Ratings<std::string, std::string> read_ratings(const TextInput& input,
                                                             const ReadOptions& options,
                                                             const Execution& execution) {
  return read_ratings_file(input, options, execution).ratings;
}

}  // namespace cfcomm
