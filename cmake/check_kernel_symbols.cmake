# cmake -DNM=<nm> -DISA=<name> -DOBJECTS=<files> -P check_kernel_symbols.cmake
#
# Fails if one instruction set's kernels define a global or weak symbol outside their namespace. The
# linker could give that definition to code that runs on processors without the instructions.
execute_process(COMMAND ${NM} --defined-only --extern-only --format=just-symbols ${OBJECTS}
                OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" symbols "${output}")

# Names stay mangled, since only there does a function's namespace come before its return type.
string(LENGTH ${ISA} length)
set(namespace 7nnferry3cpu${length}${ISA})
if(NOT symbols MATCHES "_ZN${namespace}8kKernelsE")
  message(FATAL_ERROR "The kernels for ${ISA} define no table")
endif()
# llvm-nm also lists the files, each with a colon.
list(FILTER symbols EXCLUDE REGEX "^_ZZ?NK?${namespace}|:$")
if(symbols)
  list(JOIN symbols "\n  " lines)
  message(FATAL_ERROR "The kernels for ${ISA} define symbols outside their namespace:\n  ${lines}")
endif()
