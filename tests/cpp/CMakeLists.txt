find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(nnferry_test_support STATIC ${support_sources})
target_include_directories(nnferry_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(nnferry_test_support PUBLIC nnferry_ops GTest::gtest GTest::gmock rapidcheck)

# One executable, <folder>_test, from the sources in <folder>.
function(nnferry_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gtest_main)
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${folder} COMMAND ${folder}_test)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Test code is compiled for build time: the code under test is in the layers.
add_compile_options(-O0)
nnferry_test(graph nnferry_test_support)
nnferry_test(ops nnferry_test_support)
nnferry_test(base nnferry_base)
nnferry_test(api nnferry_api nnferry_test_support)
nnferry_test(service nnferry GTest::gmock)
foreach(test api_test service_test)
  target_compile_definitions(
    ${test} PRIVATE NNFERRY_EXAMPLE_MODEL="${PROJECT_SOURCE_DIR}/examples/shapes.tflite")
endforeach()

# The suite that every tuned device's tests include.
file(GLOB suite_sources CONFIGURE_DEPENDS devices/*.cc)
add_library(nnferry_device_suite OBJECT ${suite_sources})
target_link_libraries(nnferry_device_suite PUBLIC nnferry_runtime nnferry_test_support)
nnferry_test(cpu nnferry_devices_cpu nnferry_device_suite)
if(NOT CMAKE_CROSSCOMPILING) # It needs a driver.
  nnferry_test(vulkan nnferry_devices_vulkan nnferry_devices_cpu nnferry_device_suite)
endif()

nnferry_test(passes nnferry_passes nnferry_test_support)
nnferry_test(runtime nnferry_devices_cpu nnferry_devices_reference nnferry_test_support)
nnferry_test(split nnferry_devices_cpu nnferry_devices_reference nnferry_test_support)
nnferry_test(nnapi neuralnetworks nnferry_abi_nnapi nnferry_test_support)
add_subdirectory(test_vendor)
add_subdirectory(nnrt_vendor)
nnferry_test(nnapi_device nnferry_devices_cpu nnferry_devices_nnapi nnferry_test_support)
add_dependencies(nnapi_device_test test_vendor test_vendor_level_1)
target_compile_definitions(
  nnapi_device_test PRIVATE TEST_VENDOR="$<TARGET_FILE:test_vendor>"
                            TEST_VENDOR_LEVEL_1="$<TARGET_FILE:test_vendor_level_1>")

foreach(isa IN LISTS NNFERRY_ISAS)
  add_test(NAME symbols_${isa}
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa}
                   "-DOBJECTS=$<TARGET_OBJECTS:nnferry_kernels_${isa}>"
                   -P ${PROJECT_SOURCE_DIR}/cmake/check_kernel_symbols.cmake)
endforeach()
