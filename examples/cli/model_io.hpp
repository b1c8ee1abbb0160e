#pragma once

#include <string>

#include <cfcomm/model/model.hpp>

#include "context.hpp"
#include "text_types.hpp"

namespace cfcomm::cli {

using TextModel = Model<std::string, std::string>;

/// Loads a model that `cfcomm fit` wrote.
TextModel load_model_file(const Context& context, const std::string& path);

/// Saves `model` atomically, and reports its size on standard error.
void save_model_file(const Context& context, const TextModel& model, const std::string& path);

/// Returns the ratings that `model` stores.
inline TextRatings get_training_ratings(const TextModel& model) {
  return {model.users(), model.items(), model.engine().ratings()};
}

}  // namespace cfcomm::cli
