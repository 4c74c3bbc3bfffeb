set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

add_executable(run_model run_model.cc)
target_link_libraries(run_model PRIVATE nnferry)

add_executable(nnapi_add nnapi_add.c)
target_link_libraries(nnapi_add PRIVATE neuralnetworks)

add_executable(nnrt_dense nnrt_dense.c)
target_link_libraries(nnrt_dense PRIVATE neural_network_runtime)
