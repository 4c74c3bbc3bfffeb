find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN nnferry native/array_runner.cc
                    native/conversions.cc native/module.cc)
target_link_libraries(_native PRIVATE nnferry)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib
                                         LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS _native LIBRARY DESTINATION . COMPONENT python)

add_custom_target(wheel_contents)
add_dependencies(wheel_contents _native ${nnferry_libraries} nnferry_command)
