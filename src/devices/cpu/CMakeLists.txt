nnferry_layer(devices/cpu USES nnferry_runtime)
# Their loops over every weight are left to the compiler to vectorise.
set_source_files_properties(product.cc depthwise_layer.cc winograd_filter.cc
                            PROPERTIES COMPILE_OPTIONS -O3)

# The flags of each instruction set. isa.cc checks for the same features at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(all_isas baseline sse4 avx2 avxvnni avx512 avx512vnni)
  # Highway has no SSE2 target, and distrusts GCC 12's vectoriser on its portable one for operations
  # that the kernels do not use.
  set(baseline_flags -DHWY_COMPILE_ONLY_EMU128 -DHWY_BROKEN_EMU128=0 -fno-strict-aliasing)
  set(sse4_flags -msse4.2 -DHWY_DISABLE_PCLMUL_AES)
  set(avx2_flags ${sse4_flags} -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(avxvnni_flags ${avx2_flags} -mavxvnni)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  set(avx512vnni_flags ${avx512_flags} -mavx512vnni)
  # Index arithmetic must stay out of the vector units, which the kernels keep full.
  set(gcc_flags -mno-stv)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(all_isas neon neondot neoni8mm)
  # Told that it cannot dispatch, Highway stops asking for AES, which Raspberry Pi 3 and 4 lack.
  set(neon_flags -DHWY_COMPILE_ONLY_STATIC -DTOOLCHAIN_MISS_SYS_AUXV_H)
  set(neondot_flags ${neon_flags} -march=armv8.2-a+dotprod)
  set(neoni8mm_flags ${neon_flags} -march=armv8.2-a+dotprod+i8mm)
  # The tiles are written in the order that they should run in. GCC's reordering spills their sums.
  set_source_files_properties(kernels/gemm.cc PROPERTIES COMPILE_OPTIONS
                              "$<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns;-fno-tree-ter>")
else()
  message(FATAL_ERROR "nnferry has kernels for x86-64 and aarch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(NNFERRY_ISAS ${all_isas} CACHE STRING "The instruction sets to build kernels for")
# Structures of several vectors belong in registers too.
list(APPEND gcc_flags --param=sra-max-scalarization-size-Ospeed=4096)
# GCC 12 warns of its own intrinsics' deliberately undefined operands.
list(APPEND gcc_flags -Wno-maybe-uninitialized -Wno-uninitialized)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cc)
# On x86-64, GCC interleaves independent chains of instructions only when asked to.
set_source_files_properties(kernels/unary.cc kernels/normalise.cc PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
foreach(isa IN LISTS NNFERRY_ISAS)
  if(NOT isa IN_LIST all_isas)
    message(FATAL_ERROR "NNFERRY_ISAS names ${isa}, which is not one of ${all_isas}")
  endif()
  set(kernels nnferry_kernels_${isa})
  add_library(${kernels} OBJECT ${kernel_sources})
  target_include_directories(${kernels} PRIVATE $<TARGET_PROPERTY:nnferry_devices_cpu,INCLUDE_DIRECTORIES>)
  target_include_directories(${kernels} SYSTEM PRIVATE
                             $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
  # Optimised in every kind of build, so that no inline function is left for the linker to share
  # between instruction sets.
  target_compile_options(${kernels} PRIVATE -O2 -fno-exceptions -DNNFERRY_ISA=${isa} ${${isa}_flags})
  target_compile_options(${kernels} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${gcc_flags}>")
  target_sources(nnferry_devices_cpu PRIVATE $<TARGET_OBJECTS:${kernels}>)
  string(APPEND built_isas "NNFERRY_BUILT(${isa})")
endforeach()
set_source_files_properties(isa.cc PROPERTIES COMPILE_DEFINITIONS NNFERRY_BUILT_ISAS=${built_isas})
