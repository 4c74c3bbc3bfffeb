#pragma once

#include "abi/nnapi/functions.h"

namespace nnferry::nnapi {

// The calls for vendors' extensions, which answer as a runtime without any does.
void BindExtensions(Functions& functions);

// The calls that only a support library has.
void BindSupportLibrary(Functions& functions);

}  // namespace nnferry::nnapi
