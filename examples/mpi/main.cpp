// The commands fit and recommend of the program, on MPI ranks:
//
//   mpiexec -n 4 cfcomm_mpi fit RATINGS -o MODEL

#include <array>

#include <mpi.h>

#include "commands.hpp"
#include "mpi_ranks.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  using namespace cfcomm::cli;
  install_signal_handlers();
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MpiRanks ranks;
  set_process_group(ranks);
  const std::array commands{make_fit_command(), ranks.add_output_flag(make_recommend_command())};
  const int status = ranks.compare_arguments({argv + 1, argv + argc}) ? run_program(commands, argc, argv) : 2;
  // mpiexec kills the job once a rank exits with an error. This waits until rank 0 has printed it.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
