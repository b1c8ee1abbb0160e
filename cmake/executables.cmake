# Settings for the project's own executables. None of them reaches a user's target.

set(cfcomm_compile_flags -Wall -Wextra -Wpedantic -Wconversion -Wshadow -DCFCOMM_CHECK_FORMAT_STRINGS
  $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>) # GCC collects no garbage below 1 GiB

# For code whose compile time exceeds its run time. The library keeps the flags of the build type. Without
# optimisation, libstdc++ would enable its assertions, which are for the other build types.
set(cfcomm_unoptimized_flags $<$<CONFIG:Release>:-O0> $<$<CONFIG:Release>:-D_GLIBCXX_NO_ASSERTIONS>
  $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-ffold-simple-inlines>)

set(cfcomm_precompiled_directory ${CMAKE_CURRENT_LIST_DIR}/precompiled)
set(cfcomm_system_headers ${cfcomm_precompiled_directory}/system.hpp)

# Adds an executable that links cfcomm::compiled. Further arguments are its sources.
#
# Every object file has its own copy of the inline functions and template instantiations that it uses, and the
# linker keeps the first copy. The static library is therefore linked before the executable's objects, so that an
# unoptimised copy never replaces an optimised one. For the same reason, list unoptimised sources last.
function(cfcomm_add_executable name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE ${cfcomm_compile_flags})
  target_link_libraries(${name} PRIVATE cfcomm::compiled)
  if(LINUX AND NOT BUILD_SHARED_LIBS)
    target_link_options(${name} PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:cfcomm::compiled>,--no-whole-archive")
  endif()
endfunction()

# Joins the sources of `target` into `unit_count` translation units, each of which instantiates a template only once.
# Sources with their own compile options, or without the precompiled header, stay separate.
function(cfcomm_join_sources target unit_count)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources source_count)
  math(EXPR batch_size "(${source_count} + ${unit_count} - 1) / ${unit_count}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CFCOMM_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE ${batch_size})
endfunction()

# For sources that include Eigen. fmt's `#pragma GCC optimize` leaves __OPTIMIZE__ defined in an unoptimised
# precompiled header, and the x86 intrinsics that Eigen then gets compile only with optimisation.
function(cfcomm_skip_precompiled_headers)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# A target that precompiles `cfcomm_instantiation_headers` must link cfcomm_instantiations.
set(cfcomm_instantiation_headers ${cfcomm_system_headers} ${cfcomm_precompiled_directory}/instantiations.hpp)
if(CFCOMM_BUILD_EXAMPLES OR CFCOMM_BUILD_TESTS)
  add_library(cfcomm_instantiations OBJECT ${cfcomm_precompiled_directory}/instantiations.cpp)
  set_target_properties(cfcomm_instantiations PROPERTIES
    CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(cfcomm_instantiations PRIVATE ${cfcomm_compile_flags} ${cfcomm_unoptimized_flags})
  target_link_libraries(cfcomm_instantiations PRIVATE cfcomm::compiled)
endif()
