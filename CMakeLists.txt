cmake_minimum_required(VERSION 4.4)
project(cfcomm VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Neighbourhood collaborative filtering for sparse ratings")

option(CFCOMM_BUILD_EXAMPLES "Build the examples and the cfcomm program" ${PROJECT_IS_TOP_LEVEL})
option(CFCOMM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CFCOMM_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CFCOMM_BUILD_FUZZERS "Build the libFuzzer targets (clang only)" OFF)
option(CFCOMM_UNITY_BUILD "Compile the tests and the cfcomm program as a few translation units" ON)
option(CFCOMM_SINGLE_TEST_UNIT "Compile the tests as one translation unit, which takes the least CPU time" OFF)
option(CFCOMM_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(CFCOMM_INSTALL_COMPILED "With CFCOMM_INSTALL, also build and install the binary of cfcomm::compiled" OFF)

if(MSVC)
  message(FATAL_ERROR "cfcomm does not support MSVC or clang-cl: its kernels use GNU vector extensions and "
                      "function attributes. Use GCC 16 or clang 22, or later")
endif()
if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "cfcomm needs GCC 16 or clang 22, or later, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}; choose another with -DCMAKE_CXX_COMPILER")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/dependencies.cmake)

add_library(cfcomm INTERFACE)
add_library(cfcomm::cfcomm ALIAS cfcomm)
target_compile_features(cfcomm INTERFACE cxx_std_23)
target_include_directories(cfcomm INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The installed package finds these itself, wherever it is unpacked.
target_link_libraries(cfcomm INTERFACE "$<BUILD_INTERFACE:Eigen3::Eigen;fmt::fmt;Threads::Threads>")

include(cmake/compiled.cmake)
cfcomm_add_compiled_library(${PROJECT_SOURCE_DIR}/include)
add_library(cfcomm::compiled ALIAS cfcomm_compiled)

if(CFCOMM_INSTALL)
  include(cmake/install.cmake)
endif()

include(cmake/executables.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()

if(CFCOMM_BUILD_TESTS)
  enable_testing()
endif()
if(CFCOMM_BUILD_EXAMPLES OR CFCOMM_BUILD_TESTS)
  include(cmake/mpi.cmake)
endif()
if(CFCOMM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CFCOMM_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(CFCOMM_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(CFCOMM_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
