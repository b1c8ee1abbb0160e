# Adds the library cfcomm_compiled, which builds the -inl.hpp files under `include_directory` once. The library is built
# only if a target links it.
#
# The installed package uses this file too.
function(cfcomm_add_compiled_library include_directory)
  add_library(cfcomm_compiled EXCLUDE_FROM_ALL)
  target_link_libraries(cfcomm_compiled PUBLIC cfcomm::cfcomm)
  target_compile_definitions(cfcomm_compiled PUBLIC CFCOMM_COMPILED)
  set_target_properties(cfcomm_compiled PROPERTIES
    OUTPUT_NAME cfcomm
    EXPORT_NAME compiled
    VERSION ${cfcomm_VERSION}
    SOVERSION ${cfcomm_VERSION_MAJOR}.${cfcomm_VERSION_MINOR}
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET default # the headers have no export annotations
    CXX_SCAN_FOR_MODULES OFF)

  # A new project has no build type, and an unoptimised fit is many times slower. Its own options still take precedence.
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    target_compile_options(cfcomm_compiled BEFORE PRIVATE $<$<CONFIG:>:-O2>)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT cfcomm_FIND_QUIETLY)
      message(STATUS "cfcomm: without a CMAKE_BUILD_TYPE such as Release, only cfcomm::compiled is optimised")
    endif()
  endif()

  # Calls within the library bind to its own definitions. Position-independent code can then still be inlined, and
  # an unoptimised executable cannot replace a shared library's optimised template instantiations.
  target_compile_options(cfcomm_compiled PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  target_link_options(cfcomm_compiled PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)

  file(GLOB_RECURSE definitions CONFIGURE_DEPENDS RELATIVE ${include_directory}/cfcomm
       ${include_directory}/cfcomm/*-inl.hpp)
  # Layers that instantiate the same templates share a source file, and the files take about equally long to compile.
  # The last pattern matches the remaining layers.
  foreach(layers "core|data|storage" "similarity|community|link|experiment" "predict|model" "[^/]+")
    set(headers ${definitions})
    list(FILTER headers INCLUDE REGEX "^(${layers})/")
    if(NOT headers)
      continue()
    endif()
    list(REMOVE_ITEM definitions ${headers})
    string(REGEX MATCH "^[^/]+" directory "${headers}")
    list(JOIN headers ">\n#include <cfcomm/" includes)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/cfcomm-compiled/${directory}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <cfcomm/@includes@>\n" @ONLY)
    target_sources(cfcomm_compiled PRIVATE ${source})
  endforeach()
endfunction()
