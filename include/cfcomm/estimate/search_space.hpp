#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/estimate/detail/choice_label.hpp>
#include <cfcomm/model/pipeline.hpp>

namespace cfcomm {

/// One value of a hyperparameter.
struct Choice {
  std::string label{};                     ///< Identifies the value in `TuningTrial::choices`.
  std::function<void(Pipeline&)> apply{};  ///< Sets the value in a pipeline.
};

/// A hyperparameter and its candidate values.
struct Dimension {
  std::string name{};             ///< Identifies the hyperparameter in `Tuning::dimensions`.
  std::vector<Choice> choices{};  ///< At least one. The search starts from the first.
};

/// The hyperparameters to search, in the order in which they are applied to a pipeline and first varied.
using SearchSpace = std::vector<Dimension>;

/// Makes a `Dimension` from a list of values.
///
/// @param name The name of the hyperparameter.
/// @param values Numbers, sides or type-erased policies; each is labelled with its text form.
/// @param set Called as `set(pipeline, value)`.
template <class Value, std::invocable<Pipeline&, const Value&> Setter>
Dimension vary(std::string name, std::initializer_list<Value> values, Setter set) {
  Dimension dimension{std::move(name)};
  for (const Value& value : values) {
    dimension.choices.push_back(
        {detail::format_choice_label(value), [set, value](Pipeline& pipeline) { set(pipeline, value); }});
  }
  return dimension;
}

}  // namespace cfcomm
