# fuzz/<name>, from the sources. Each links the layers themselves, so that it shares their limits.
function(nnferry_fuzzer name)
  add_executable(fuzz_${name} ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE nnferry_fuzz_harness)
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name}
                                                RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  # Other builds compile them only on request, for clang-tidy's sake.
  if(NNFERRY_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    set_target_properties(fuzz_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

add_library(nnferry_fuzz_harness STATIC EXCLUDE_FROM_ALL harness.cc script.cc)
target_link_libraries(nnferry_fuzz_harness PUBLIC nnferry_api)

nnferry_fuzzer(model model.cc)
nnferry_fuzzer(cache cache.cc)
nnferry_fuzzer(nnapi nnapi.cc)
nnferry_fuzzer(nnrt nnrt.cc)
nnferry_fuzzer(npy npy.cc)
target_link_libraries(fuzz_npy PRIVATE nnferry_cli)
