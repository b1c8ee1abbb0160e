#pragma once

#include <string>
#include <string_view>

#include "input_flags.hpp"
#include "model_flags.hpp"
#include "model_io.hpp"

namespace cfcomm::cli {

/// The source of a query's model: `--train RATINGS` with the model and input flags, or `--model FILE`.
class ModelSource {
 public:
  static constexpr std::string_view section = "Source (one is required)";

  ModelSource(Flags& flags, LastStage last_stage);

  /// Fits or loads the model.
  TextModel obtain_model(const Context& context) const;

  /// The value of `--train`; empty with `--model`.
  const std::string& train_path() const { return paths_.train; }
  const ModelFlags& model_flags() const { return model_flags_; }
  const InputFlags& input() const { return input_; }
  InputFlags& input() { return input_; }

 private:
  /// A member with its own constructor, so that its flags precede the other members' in the help.
  struct Paths {
    Paths(Flags& flags, LastStage last_stage);
    std::string train;
    std::string model;
  };

  LastStage last_stage_;
  Paths paths_;
  ModelFlags model_flags_;
  InputFlags input_;
};

}  // namespace cfcomm::cli
