#pragma once

#include <cstdint>
#include <utility>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/attributes/detail/attribute_memory.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>

namespace cfcomm {

static_assert(AttributeNeighbours::kind == detail::attribute_term_kind);

CFCOMM_INLINE std::shared_ptr<const Term> AttributeNeighbours::fit_term(
    const Training& training, const Execution& execution, std::span<const Term* const> previous) const {
  options.check();
  return detail::run_timed(execution, "attributes", [&] {
    return std::make_shared<const detail::AttributeTerm>(options, training, previous, execution);
  });
}

CFCOMM_INLINE MemoryEstimate AttributeNeighbours::estimate_memory(const RatingMatrix& ratings) const {
  return detail::estimate_attribute_memory(options, ratings);
}

CFCOMM_INLINE std::shared_ptr<const Term> AttributeNeighbours::load_term(Reader& reader,
                                                                         const Training& training,
                                                                         const Execution& /*execution*/) {
  AttributeOptions options{.side = reader.read_enum(Side::item)};
  reader.read_numbers(options.neighbours, options.similarity_exponent, options.rank_exponent,
                      options.gain_exponent, options.popularity_exponent, options.link_weight,
                      options.ranking_half_life, options.rating_half_life, options.bias_weight,
                      options.residual_weight);
  options.kind_weights.resize(reader.read_count(sizeof(std::uint64_t) + sizeof(double)));
  for (KindWeight& kind_weight : options.kind_weights)
    kind_weight = {reader.read_text(), reader.read_number<double>()};
  options.check();
  const Index node_count = options.side == Side::item ? training.snapshot().ratings().items() : 0;
  detail::AttributeGraphs graphs{reader.read_graph(node_count), reader.read_graph(node_count)};
  return std::make_shared<const detail::AttributeTerm>(std::move(options), training, std::move(graphs));
}

}  // namespace cfcomm
