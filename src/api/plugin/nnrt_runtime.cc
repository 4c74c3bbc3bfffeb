// The functions that libneural_network_runtime.so alone has.

#include "api/nnrt.h"
#include "forward.h"

#define NNFERRY_EXPORT(name, arity) \
  NNFERRY_FORWARD(nnferry::NnrtFunctions(), name, OH_NN##name, arity)
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they are numbered here.
NNFERRY_NNRT_RUNTIME_FUNCTIONS(NNFERRY_EXPORT)
