// libneuralnetworks.so

#include "api/nnapi.h"

#include "forward.h"

#define NNFERRY_EXPORT(name, arity) NNFERRY_FORWARD(nnferry::NnapiFunctions(), name, name, arity)
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they are numbered here.
NNFERRY_NNAPI_FUNCTIONS(NNFERRY_EXPORT)

extern "C" NNFERRY_API const void* ANeuralNetworks_getSLDriverImpl() {
  return &nnferry::NnapiFunctions();
}
