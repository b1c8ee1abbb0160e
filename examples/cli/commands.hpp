#pragma once

#include <vector>

#include "flags.hpp"

namespace cfcomm::cli {

// Each is defined in a file under commands/, with `make_command`.
Command make_info_command(), make_split_command(), make_generate_command();
Command make_predict_command(), make_recommend_command(), make_explain_command();
Command make_neighbours_command(), make_communities_command(), make_links_command();
Command make_fit_command(), make_update_command(), make_tune_command();
Command make_experiment_command(), make_evaluate_command(), make_report_command();

/// Returns the commands in the order in which the help lists them.
inline std::vector<Command> make_all_commands() {
  return {make_experiment_command(),  make_info_command(),    make_predict_command(),
          make_recommend_command(),   make_explain_command(), make_neighbours_command(),
          make_communities_command(), make_links_command(),   make_evaluate_command(),
          make_report_command(),      make_fit_command(),     make_update_command(),
          make_tune_command(),        make_split_command(),   make_generate_command()};
}

}  // namespace cfcomm::cli
