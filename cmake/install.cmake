include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(cfcomm_package_directory ${CMAKE_INSTALL_DATADIR}/cmake/cfcomm)
# Not include/eigen3, which could overwrite another installation of Eigen.
set(cfcomm_eigen_directory ${CMAKE_INSTALL_INCLUDEDIR}/cfcomm-eigen3)

install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS cfcomm EXPORT cfcomm-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/cfcomm)

set(cfcomm_version_options COMPATIBILITY SameMinorVersion)
if(CFCOMM_INSTALL_COMPILED)
  set_property(TARGET cfcomm_compiled PROPERTY EXCLUDE_FROM_ALL OFF)
  set_property(TARGET cfcomm_compiled APPEND PROPERTY INSTALL_RPATH $ORIGIN) # finds a fetched, shared fmt
  install(TARGETS cfcomm_compiled EXPORT cfcomm-targets)
else()
  list(APPEND cfcomm_version_options ARCH_INDEPENDENT)
endif()

if(cfcomm_eigen_is_fetched)
  install(DIRECTORY ${eigen3_SOURCE_DIR}/Eigen DESTINATION ${cfcomm_eigen_directory})
endif()

configure_package_config_file(cmake/cfcomm-config.cmake.in cfcomm-config.cmake
                              INSTALL_DESTINATION ${cfcomm_package_directory}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR cfcomm_eigen_directory
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(cfcomm-config-version.cmake ${cfcomm_version_options})
install(EXPORT cfcomm-targets NAMESPACE cfcomm:: DESTINATION ${cfcomm_package_directory})
install(FILES ${PROJECT_BINARY_DIR}/cfcomm-config.cmake ${PROJECT_BINARY_DIR}/cfcomm-config-version.cmake
              cmake/compiled.cmake
        DESTINATION ${cfcomm_package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME cfcomm-${PROJECT_VERSION})
  include(CPack)
endif()
