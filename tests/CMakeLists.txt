cfcomm_require(Catch2 Catch2::Catch2WithMain https://github.com/catchorg/Catch2.git v3.16.1)
list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
include(Catch)

add_compile_options(${cfcomm_unoptimized_flags})

set(CFCOMM_TEST_FILES "*_test.cpp" CACHE STRING "Patterns of the test files to build")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CFCOMM_TEST_FILES} support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/distributed/mpi_test.cpp$")

cfcomm_add_executable(cfcomm_tests ${sources})
target_include_directories(cfcomm_tests PRIVATE .)
target_compile_definitions(cfcomm_tests PRIVATE CFCOMM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(CFCOMM_SINGLE_TEST_UNIT)
  set_target_properties(cfcomm_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
else()
  # Most test files include most public headers, so those are precompiled too. CMake's default prologue would mark
  # them as system headers, and so suppress their warnings.
  set(CMAKE_PCH_PROLOGUE "")
  target_precompile_headers(cfcomm_tests PRIVATE ${cfcomm_instantiation_headers} support/catch.hpp)
  cfcomm_skip_precompiled_headers(data/adaptors_test.cpp)
  cfcomm_join_sources(cfcomm_tests 2)
  target_link_libraries(cfcomm_tests PRIVATE cfcomm_instantiations)
endif()
target_link_libraries(cfcomm_tests PRIVATE Catch2::Catch2WithMain)
catch_discover_tests(cfcomm_tests PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: CFCOMM_DATA_DIR")

if(MPI_CXX_FOUND)
  cfcomm_add_executable(cfcomm_mpi_tests distributed/mpi_test.cpp)
  target_include_directories(cfcomm_mpi_tests PRIVATE .)
  target_link_libraries(cfcomm_mpi_tests PRIVATE MPI::MPI_CXX Catch2::Catch2WithMain)
  cfcomm_add_mpi_test("mpi: library" ${cfcomm_three_ranks} $<TARGET_FILE:cfcomm_mpi_tests> --order decl)
endif()

# Header-only mode: every public header, then the example of user-defined policies. The object file is linked twice,
# so a definition that is not inline fails to link; only main() is weak.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER headers EXCLUDE REGEX "/detail/|/distributed/")
list(JOIN headers ">\n#include <" includes)
file(CONFIGURE OUTPUT header_only.cpp @ONLY CONTENT [=[
#include <@includes@>
[[gnu::weak]] int main();
#include "@PROJECT_SOURCE_DIR@/examples/own_policy.cpp"
]=])
add_library(cfcomm_header_only_object OBJECT ${CMAKE_CURRENT_BINARY_DIR}/header_only.cpp)
target_compile_options(cfcomm_header_only_object PRIVATE ${cfcomm_compile_flags})
target_link_libraries(cfcomm_header_only_object PUBLIC cfcomm::cfcomm)
add_executable(cfcomm_header_only)
target_link_libraries(cfcomm_header_only PRIVATE cfcomm_header_only_object)
target_link_options(cfcomm_header_only PRIVATE $<TARGET_OBJECTS:cfcomm_header_only_object>)
add_test(NAME "header-only: two translation units link, and run user-defined policies" COMMAND cfcomm_header_only)

# Each of these programs must fail to compile. Its first line holds the expected diagnostic.
file(GLOB invalid_sources CONFIGURE_DEPENDS compile_errors/*.cpp)
foreach(source IN LISTS invalid_sources)
  cmake_path(GET source STEM name)
  file(STRINGS ${source} expected LIMIT_COUNT 1)
  string(REPLACE "// expect: " "" expected "${expected}")
  add_library(cfcomm_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  set_target_properties(cfcomm_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(cfcomm_${name} PRIVATE $<COMPILE_ONLY:cfcomm::compiled>)
  add_test(NAME "compile error: ${name}"
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target cfcomm_${name})
  set_tests_properties("compile error: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" RESOURCE_LOCK build)
endforeach()

if(TARGET cfcomm_cli)
  add_subdirectory(cli)
endif()
