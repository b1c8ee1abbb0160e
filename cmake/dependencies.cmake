include(FetchContent)

# Provides `target`, from the first of these that exists: the parent project's target, the parent's
# FetchContent_Declare of `package`, an installed package, a pinned release. Further arguments go to
# FetchContent_Declare. This is a macro so that the variables that the package sets stay in scope.
macro(cfcomm_require package target repository tag)
  if(NOT TARGET ${target})
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM ${ARGN}
                         FIND_PACKAGE_ARGS CONFIG)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

find_package(Threads REQUIRED)

# These variables affect only an fmt that is built from source here.
block(PROPAGATE fmt_VERSION)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON) # so that a shared library can link it
  if(CFCOMM_INSTALL)
    set(FMT_INSTALL ON) # the installed package depends on it
  endif()
  cfcomm_require(fmt fmt::fmt https://github.com/fmtlib/fmt.git 12.2.1)
endblock()

# SOURCE_SUBDIR names no directory, so Eigen's own CMake project, with its tests and flags, is not added.
cfcomm_require(Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 5.0.1 SOURCE_SUBDIR headers-only)
set(cfcomm_eigen_is_fetched OFF)
if(NOT TARGET Eigen3::Eigen)
  set(cfcomm_eigen_is_fetched ON)
  # Global, because a later find_package(Eigen3) of the parent is redirected to this copy.
  add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
endif()

# Checked afterwards, because no version request to find_package accepts both Eigen 3.4 and Eigen 5.
if(Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "cfcomm needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()
if(fmt_VERSION AND fmt_VERSION VERSION_LESS 9)
  message(FATAL_ERROR "cfcomm needs fmt 9 or later, but found ${fmt_VERSION}")
endif()
