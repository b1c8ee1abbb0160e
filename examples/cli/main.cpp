#include "commands.hpp"
#include "flags.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  cfcomm::cli::install_signal_handlers();
  return cfcomm::cli::run_program(cfcomm::cli::make_all_commands(), argc, argv);
}
