#include "model_source.hpp"

namespace cfcomm::cli {

ModelSource::Paths::Paths(Flags& flags, LastStage last_stage) {
  flags.begin_section(section);
  // predict and explain have other positional arguments.
  flags.add_input_file(last_stage < LastStage::rating ? "RATINGS,--train" : "--train", train,
                       "Fit a model to these ratings");
  flags.add_input_file("--model", model, "Load a model that cfcomm fit wrote");
}

ModelSource::ModelSource(Flags& flags, LastStage last_stage)
    : last_stage_(last_stage), paths_(flags, last_stage), model_flags_(flags, last_stage), input_(flags) {}

TextModel ModelSource::obtain_model(const Context& context) const {
  const Flags& flags = context.flags();
  flags.require_exactly_one("--train", "--model");
  if (!paths_.train.empty()) {
    const Fitter fit_model = model_flags_.make_fitter(context);
    return fit_model(input_.load_ratings(context, paths_.train));
  }

  constexpr std::string_view condition = "with --model, which is already fitted";
  flags.reject_section(ModelFlags::model_section, condition);
  // In a command that prints a graph, --side selects one of the model's graphs.
  flags.reject_section(ModelFlags::stage_section, condition, last_stage_ <= LastStage::links ? "--side" : "");
  if (!flags.is_given("--visitor")) {
    flags.reject_section(InputFlags::value_section, condition);
    if (!flags.is_given("PAIRS")) flags.reject_section(InputFlags::layout_section, condition);
  }
  TextModel model = load_model_file(context, paths_.model);
  if (model.engine().ratings().feedback() == Feedback::ratings && !flags.is_given("--visitor")) {
    flags.reject_flags({"--implicit"}, "on a model that was fitted to ratings");
  }
  return model;
}

}  // namespace cfcomm::cli
