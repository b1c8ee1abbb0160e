#pragma once

#include <concepts>
#include <memory>
#include <string_view>

#include <cfcomm/predict/memory_estimate.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm {

class Reader;

/// A factory that fits one term of a `Blend`, such as a `Pipeline`.
template <class Maker>
concept TermMaker = requires(const Maker& maker, const Training& training) {
  { maker.fit_term(training, Execution{}) } -> std::convertible_to<std::shared_ptr<const Term>>;
} && std::copyable<Maker>;

/// A factory that restores one kind of `SerializableTerm`; pass an instance to `load_model`. `kind` equals
/// the term's `kind()`, and `load_term` reads what its `save` wrote. It is usually the term's maker.
template <class Loader>
concept TermLoader = requires(const Loader& loader, Reader& reader, const Training& training) {
  { Loader::kind } -> std::convertible_to<std::string_view>;
  { loader.load_term(reader, training, Execution{}) } -> std::convertible_to<std::shared_ptr<const Term>>;
} && std::copyable<Loader>;

}  // namespace cfcomm
