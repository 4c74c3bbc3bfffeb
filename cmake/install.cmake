# What `cmake --install`, the .deb and the wheel hold. The wheel takes the component "runtime", and
# can hold no symbolic links.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(nnferry_libraries nnferry nnferry_delegate neuralnetworks neural_network_core
                      neural_network_runtime)

# Until 1.0, each minor version has its own C++ ABI. Clients open the other libraries by their exact
# names, so those have no version.
set_target_properties(nnferry PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(nnferry INTERFACE cxx_std_20)

# The prefix can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${nnferry_libraries} PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(nnferry_command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib")
if(NOT CMAKE_CROSSCOMPILING)
  # To leave room for another, CMake would pad the build's search path with empty entries, and the
  # loader takes those for the working folder.
  set_target_properties(${nnferry_libraries} nnferry_command
                        PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endif()

install(TARGETS ${nnferry_libraries} EXPORT nnferry
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS nnferry_command RUNTIME COMPONENT runtime)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libneural_network_runtime.z.so TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nnferry)
install(EXPORT nnferry NAMESPACE nnferry:: FILE nnferry-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(packages/nnferry-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/nnferry-config.cmake ${PROJECT_BINARY_DIR}/packages/nnferry-config-version.cmake
        DESTINATION ${package_folder})

function(nnferry_pkg_config library description)
  file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in packages/${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/packages/${library}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
nnferry_pkg_config(nnferry "nnferry's C++20 API")
nnferry_pkg_config(neuralnetworks "Android's Neural Networks API, on nnferry")
nnferry_pkg_config(neural_network_core "The core of OpenHarmony's Neural Network Runtime, on nnferry")
nnferry_pkg_config(neural_network_runtime "OpenHarmony's Neural Network Runtime, on nnferry")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "nnferry" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "The command, the C++ library, the LiteRT delegate, and NNAPI and NNRT.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/dist)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libexpected-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan1)
file(WRITE ${PROJECT_BINARY_DIR}/packages/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/packages/triggers)
include(CPack)
