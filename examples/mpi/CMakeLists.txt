cfcomm_add_executable(cfcomm_mpi main.cpp)
target_link_libraries(cfcomm_mpi PRIVATE cfcomm_cli_objects MPI::MPI_CXX)
set_target_properties(cfcomm_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

cfcomm_add_executable(cfcomm_distributed_fit distributed_fit.cpp)
set_target_properties(cfcomm_distributed_fit PROPERTIES OUTPUT_NAME distributed_fit)
target_compile_options(cfcomm_distributed_fit PRIVATE ${cfcomm_unoptimized_flags})
target_link_libraries(cfcomm_distributed_fit PRIVATE MPI::MPI_CXX)
cfcomm_add_mpi_test("example: distributed_fit" ${cfcomm_three_ranks} $<TARGET_FILE:cfcomm_distributed_fit>)
