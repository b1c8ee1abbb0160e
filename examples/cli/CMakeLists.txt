cfcomm_require(CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.7.2)

# The only source that includes CLI11. It is slow to optimise, and its run time does not depend on the data.
set(unoptimized_sources ${CMAKE_CURRENT_SOURCE_DIR}/flags.cpp)
set_source_files_properties(${unoptimized_sources} PROPERTIES
  COMPILE_OPTIONS "${cfcomm_unoptimized_flags}" SKIP_PRECOMPILE_HEADERS ON)

# Everything but main(), which cfcomm_mpi replaces.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${unoptimized_sources} ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(cfcomm_cli_objects OBJECT ${sources} ${unoptimized_sources})
target_compile_options(cfcomm_cli_objects PRIVATE ${cfcomm_compile_flags})
target_include_directories(cfcomm_cli_objects PUBLIC .)
target_compile_definitions(cfcomm_cli_objects PRIVATE CFCOMM_VERSION="${PROJECT_VERSION}")
if(CFCOMM_UNITY_BUILD)
  cfcomm_join_sources(cfcomm_cli_objects 1)
else()
  target_precompile_headers(cfcomm_cli_objects PRIVATE ${cfcomm_system_headers} <cfcomm/cfcomm.hpp>)
endif()
target_link_libraries(cfcomm_cli_objects PRIVATE cfcomm::compiled CLI11::CLI11)

cfcomm_add_executable(cfcomm_cli main.cpp)
target_link_libraries(cfcomm_cli PRIVATE cfcomm_cli_objects)
set_target_properties(cfcomm_cli PROPERTIES OUTPUT_NAME cfcomm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
