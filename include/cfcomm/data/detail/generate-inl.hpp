#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/data/detail/generator.hpp>
#include <cfcomm/data/generate.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE CompactPart generate_matrix(const GeneratorOptions& options, const Execution& execution) {
  options.check();
  require_memory(execution,
                 70.0 * static_cast<double>(options.ratings) + 150.0 * options.users + 200.0 * options.items,
                 "generating these ratings", "lower ratings, users or items");
  const Generator generator(options);
  std::vector<Offset> offsets(std::size_t{options.users} + 1);
  std::partial_sum(generator.rating_counts().begin(), generator.rating_counts().end(), offsets.begin() + 1);
  CsrWithDuplicates rows(offsets.back(), options.times, execution);
  rows.offsets = std::move(offsets);
  PerWorker<SparseAccumulator<char>> sampled(execution);
  parallel_for(execution, {"generate", options.users, 256}, [&](Chunk chunk) {
    for (std::size_t user = chunk.begin; user < chunk.end; ++user) {
      generator.fill_row(static_cast<Index>(user), sampled.get(chunk.worker), rows, rows.offsets[user]);
    }
  });
  const Feedback feedback = options.values == Values::clicks ? Feedback::clicks : Feedback::ratings;
  InputRecord input{.has_known_counts = feedback == Feedback::clicks, .times = std::move(rows.times)};
  SparseRows by_user(options.items, std::move(rows.offsets), std::move(rows.indices), std::move(rows.values));
  const RatingMatrix matrix(std::move(by_user), ValueDomain{feedback}, execution, std::move(input));
  return select_compact_part(matrix.with_inferred_scale(), {std::vector<bool>(matrix.size(), true)});
}

}  // namespace cfcomm::detail
