// Tunes a pipeline on held-out ratings, and compares the best one with the `accurate` preset.

#include <cstdio>
#include <exception>

#include <fmt/ranges.h>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/presets/accurate.hpp>
#include <cfcomm/presets/pipelines.hpp>
#include <cfcomm/presets/tune.hpp>

int main() try {
  const auto [train, test] =
      cfcomm::holdout(cfcomm::generate({.users = 400, .items = 300, .ratings = 12'000}));

  const cfcomm::Tuning tuning = cfcomm::tune(train, {.objective = cfcomm::Objective::rmse, .trials = 30});
  const auto tuned = tuning.best.fit(train);

  fmt::print("rmse\t{}\n", fmt::join(tuning.dimensions, "\t"));
  for (const cfcomm::TuningTrial& trial : tuning.trials) {
    fmt::print("{:.4f}\t{}\n", trial.score, fmt::join(trial.choices, "\t"));
  }

  // A user-defined search space varies only its own dimensions.
  const auto set_k = [](cfcomm::Pipeline& pipeline, cfcomm::Index k) { pipeline.predictor.options.k = k; };
  const cfcomm::Tuning textbook = cfcomm::tune(
      train,
      {.space = {cfcomm::vary("k", {10U, 20U, 40U, 80U}, set_k)}, .start = cfcomm::presets::textbook()});

  const auto accurate = cfcomm::presets::accurate().fit(train);

  // Validation scores are optimistically biased by the selection, so evaluate on the test set.
  fmt::print("\ntextbook with k = {}\n{}\n", textbook.best.predictor.options.k,
             cfcomm::evaluate(textbook.best.fit(train), test));
  fmt::print("\ntuned\n{}\n", cfcomm::evaluate(tuned, test));
  fmt::print("\naccurate\n{}\n", cfcomm::evaluate(accurate, test));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
