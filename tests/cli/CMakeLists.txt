find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
list(FILTER scripts EXCLUDE REGEX "/mpi_test.py$")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE "_test" "" name ${name})
  add_test(NAME "program: ${name}" COMMAND Python3::Interpreter -B ${script})
  set_tests_properties("program: ${name}" PROPERTIES
    ENVIRONMENT CFCOMM_PROGRAM=$<TARGET_FILE:cfcomm_cli>
    SKIP_REGULAR_EXPRESSION "skipped: CFCOMM_DATA_DIR")
endforeach()

if(TARGET cfcomm_mpi)
  cfcomm_add_mpi_test("mpi: program" Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.py)
  set_property(TEST "mpi: program" APPEND PROPERTY ENVIRONMENT CFCOMM_PROGRAM=$<TARGET_FILE:cfcomm_cli>
    CFCOMM_MPI_PROGRAM=$<TARGET_FILE:cfcomm_mpi> CFCOMM_MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
