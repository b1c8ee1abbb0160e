#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include <cfcomm/predict/knn/detail/stage_registries.hpp>
#include <cfcomm/predict/term_maker.hpp>

namespace cfcomm::detail {

/// The policies and the kinds of term that a model file may name.
struct ModelRegistry {
  using LoadTerm = std::function<std::shared_ptr<const Term>(Reader&, const Training&, const StageRegistries&,
                                                             const Execution&)>;

  StageRegistries policies;
  std::map<std::string, LoadTerm> term_loaders{};  ///< By kind.

  /// Registers a policy or a `TermLoader`, which takes precedence over an earlier one with the same name.
  template <class Extension>
  void add(const Extension& extension) {
    if constexpr (NamedPolicy<Extension>) policies.add(extension);
    if constexpr (TermLoader<Extension>) {
      term_loaders[std::string(Extension::kind)] = [extension](Reader& reader, const Training& training,
                                                               const StageRegistries& /*policies*/,
                                                               const Execution& execution) {
        return extension.load_term(reader, training, execution);
      };
    }
  }
};

/// A template, so that a header-only program compiles every built-in policy and term only if it loads models.
template <class Registry = ModelRegistry>
Registry make_builtin_registry();

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/storage/detail/model_registry-inl.hpp>
#endif
