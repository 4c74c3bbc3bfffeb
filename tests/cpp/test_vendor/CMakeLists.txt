# Each is build/tests/<name>/libneuralnetworks.so, with the same SONAME as our own library.
add_library(test_vendor_objects OBJECT test_vendor.cc)
target_include_directories(test_vendor_objects PRIVATE ..)
target_link_libraries(test_vendor_objects PUBLIC nnferry_abi_nnapi ${CMAKE_DL_LIBS})
target_compile_definitions(test_vendor_objects
                           PRIVATE NNFERRY_NNAPI_LIBRARY="$<TARGET_FILE:neuralnetworks>")

function(test_vendor name)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE test_vendor_objects)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME neuralnetworks LIBRARY_OUTPUT_DIRECTORY
                                                                      ${PROJECT_BINARY_DIR}/tests/${name})
  add_dependencies(${name} neuralnetworks)
  if(ARGN)
    nnferry_exports(${name} ${ARGN})
  endif()
endfunction()

test_vendor(test_vendor)
test_vendor(test_vendor_level_1 level_1.map)
test_vendor(test_vendor_broken broken.map)
