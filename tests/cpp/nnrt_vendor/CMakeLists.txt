# What it does not define is found in our runtime library, which it needs.
add_library(nnrt_vendor SHARED vendor.cc)
target_include_directories(nnrt_vendor PRIVATE $<TARGET_PROPERTY:nnferry_api,INCLUDE_DIRECTORIES>)
target_link_libraries(nnrt_vendor PRIVATE nnferry -Wl,--no-as-needed neural_network_runtime)
set_target_properties(nnrt_vendor PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
