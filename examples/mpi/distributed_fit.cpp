// Fits the default model and lists items for all users, divided among MPI ranks:
//
//   mpiexec -n 3 distributed_fit

#include <cstdio>
#include <exception>
#include <string>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/distributed/mpi.hpp>

int main(int argc, char** argv) {
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    const auto ratings = cfcomm::generate<std::string>({.users = 300, .items = 200, .ratings = 4000});

    const auto model = cfcomm::mpi::fit(MPI_COMM_WORLD, ratings);
    const auto lists = cfcomm::mpi::recommend_all(MPI_COMM_WORLD, model, {.count = 3});
    if (rank == 0) fmt::print("{} lists; the first begins with {}\n", lists.size(), lists[0][0].item);
  } catch (const std::exception& error) {
    if (rank == 0) std::fputs(error.what(), stderr);  // all ranks throw
    status = 1;
  }
  MPI_Finalize();
  return status;
}
