add_executable(run_model run_model.cc)
target_link_libraries(run_model PRIVATE nnferry)
set_target_properties(run_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
