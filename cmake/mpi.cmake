# Finds MPI for cfcomm_mpi and its tests, which are skipped without it. The library's targets never link it.

set(MPI_CXX_SKIP_MPICXX ON) # the C++ bindings were removed in MPI 3
find_package(MPI QUIET COMPONENTS CXX)

set(cfcomm_three_ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})

# Adds a test whose command, given by the further arguments, starts local ranks.
function(cfcomm_add_mpi_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Open MPI otherwise rejects more ranks than cores, and a container's root user.
  set(environment OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600) # a deadlock must fail
endfunction()
