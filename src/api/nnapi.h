#pragma once

#include "abi/nnapi/functions.h"
#include "nnferry/export.h"

namespace nnferry {

// For libneuralnetworks.so, which only forwards. The core library defines none of the C names, so
// it can call a vendor's library that has them.
NNFERRY_API const nnapi::Functions& NnapiFunctions();

}  // namespace nnferry
