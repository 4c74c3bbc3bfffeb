cmake_minimum_required(VERSION 3.25)
project(nnferry VERSION 0.1.0 LANGUAGES CXX)

option(NNFERRY_BUILD_TESTS "Build the C++ tests" OFF)
option(NNFERRY_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Integer models give the same bytes everywhere only if no multiply and add is fused unasked.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${NNFERRY_WERROR}>:-Werror>)
# The compilation cache tells builds apart by it.
add_link_options(LINKER:--build-id)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_path(FP16_INCLUDE_DIR fp16.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

include_directories(SYSTEM ${FP16_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
include(cmake/layers.cmake)

nnferry_layer(base USES fmt::fmt tl::expected Threads::Threads)
nnferry_layer(graph USES nnferry_base)
nnferry_layer(ops USES nnferry_graph)
nnferry_layer(passes USES nnferry_ops)
nnferry_layer(runtime USES nnferry_passes ${CMAKE_DL_LIBS})
set_source_files_properties(src/runtime/build_identity.cc PROPERTIES COMPILE_DEFINITIONS
                                                                     NNFERRY_VERSION="${PROJECT_VERSION}")
nnferry_layer(abi/nnapi USES nnferry_ops)
nnferry_layer(devices/reference USES nnferry_runtime)
add_subdirectory(src/devices/cpu)
add_subdirectory(src/frontends/tflite)
add_subdirectory(src/api)
add_subdirectory(src/cli)
add_subdirectory(examples)

if(NNFERRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
