# A user's project, which .ci/consumers copies out of the source tree and builds in each of the ways in.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(CFCOMM_GIT_URL)
  # The parent has its own Eigen and fmt, and no other may be found or fetched.
  find_package(Eigen3 CONFIG REQUIRED)
  find_package(fmt CONFIG REQUIRED)
  set(CMAKE_DISABLE_FIND_PACKAGE_Eigen3 ON)
  set(CMAKE_DISABLE_FIND_PACKAGE_fmt ON)
  set(settings_before "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")

  include(FetchContent)
  FetchContent_Declare(cfcomm GIT_REPOSITORY ${CFCOMM_GIT_URL} GIT_TAG ${CFCOMM_GIT_TAG})
  FetchContent_MakeAvailable(cfcomm)

  get_directory_property(folders DIRECTORY ${cfcomm_SOURCE_DIR} SUBDIRECTORIES)
  get_target_property(options cfcomm::cfcomm INTERFACE_COMPILE_OPTIONS)
  if(folders OR options OR NOT settings_before STREQUAL
                           "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")
    message(FATAL_ERROR "A vendored cfcomm must build nothing and set no flags: ${folders} ${options}")
  endif()
else()
  find_package(cfcomm 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp query.cpp)
target_link_libraries(consumer PRIVATE cfcomm::cfcomm)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
