# `cmake --install`, the package for `find_package(regraft)`, and the .deb.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/regraft)
install(TARGETS regraft_shared regraft_plugin EXPORT regraft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY engine/include/regraft TYPE INCLUDE)
# All dependencies are private, so the exported targets are the whole package.
install(EXPORT regraft NAMESPACE regraft:: FILE regraftConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(regraftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/regraftConfigVersion.cmake DESTINATION ${package_folder})
if(REGRAFT_CLI)
  install(TARGETS regraft)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Regraft maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The regraft command, with the C++ library, its headers and its CMake package.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
