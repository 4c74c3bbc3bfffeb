# A project of its own, which builds the examples against an installed nnferry.
cmake_minimum_required(VERSION 3.25)
project(nnferry_examples LANGUAGES C CXX)

find_package(nnferry 0.1 REQUIRED)

add_executable(run_model ../run_model.cc)
target_link_libraries(run_model PRIVATE nnferry::nnferry)

add_executable(nnapi_add ../nnapi_add.c)
target_link_libraries(nnapi_add PRIVATE nnferry::neuralnetworks)

add_executable(nnrt_dense ../nnrt_dense.c)
target_link_libraries(nnrt_dense PRIVATE nnferry::neural_network_runtime)
