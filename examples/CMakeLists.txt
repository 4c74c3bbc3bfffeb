add_executable(run_model run_model.cc)
target_link_libraries(run_model PRIVATE nnferry)
set_target_properties(run_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(nnrt_dense nnrt_dense.c)
target_link_libraries(nnrt_dense PRIVATE neural_network_runtime)
set_target_properties(nnrt_dense PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
