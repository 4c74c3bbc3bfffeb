#pragma once

#include "abi/nnrt/model.h"
#include "devices/nnrt/library.h"

namespace nnferry::nnrt {

// A finished model in a vendor's library, which has its own copy of the constants.
Result<Handle<OH_NNModel>> MakeVendorModel(const Functions& library, const Model& model);

Result<Handle<NN_TensorDesc>> MakeDescriptor(const Functions& library,
                                             const NN_TensorDesc& description);

}  // namespace nnferry::nnrt
