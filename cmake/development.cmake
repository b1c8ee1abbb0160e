# Settings for building cfcomm itself. A parent project never sees them.

# Speed is measured as most users compile: -O2, with no -march.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set_target_properties(cfcomm_compiled PROPERTIES CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS ON)
set(CFCOMM_LIBRARY_FLAGS "" CACHE STRING "Compile options for cfcomm::compiled alone, as a CMake list")
# The library has no precompiled header, which would hide a missing #include.
target_compile_options(cfcomm_compiled PRIVATE ${cfcomm_compile_flags} ${CFCOMM_LIBRARY_FLAGS})

find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  set(DOXYGEN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
  set(DOXYGEN_STRIP_FROM_PATH include)
  set(DOXYGEN_STRIP_FROM_INC_PATH include)
  set(DOXYGEN_EXCLUDE_SYMBOLS detail cfcomm::detail)
  set(DOXYGEN_EXCLUDE_PATTERNS */detail/*)
  set(DOXYGEN_PREDEFINED CFCOMM_COMPILED)
  set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
  set(DOXYGEN_HAVE_DOT NO)
  set(DOXYGEN_QUIET YES)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
  doxygen_add_docs(cfcomm_reference include COMMENT "Writing the API reference to reference/html")
endif()
