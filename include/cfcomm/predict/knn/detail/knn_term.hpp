#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/knn/detail/stage_registries.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm {

class Reader;

// The factories of the term that a Pipeline fits.
namespace detail {

inline constexpr std::string_view knn_term_kind = "knn";

/// Implements `Pipeline::fit_term`. Without `caches_index`, the term frees its inverted index at any limit.
std::shared_ptr<const Term> fit_knn_term(const Stages& stages, const Training& training,
                                         const Execution& execution,
                                         std::span<const Term* const> previous = {},
                                         bool caches_index = true);

/// Implements `Pipeline::fit_lazy_term`.
std::shared_ptr<const Term> fit_lazy_knn_term(const Stages& stages, const Training& training,
                                              const Execution& execution);

std::shared_ptr<const Term> load_knn_term(Reader& reader, const Training& training,
                                          const StageRegistries& registries, const Execution& execution);

}  // namespace detail
}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/knn/detail/knn_term-inl.hpp>
#endif
