#pragma once

#include <string>
#include <string_view>

#include "cli/array.h"

// NumPy's .npy files, as numpy.lib.format describes them.
namespace nnferry::cli {

bool IsNpy(std::string_view file);
// Fails unless the elements have this type.
Array DecodeNpy(std::string_view file, DataType type);
std::string EncodeNpy(const TensorView& tensor);

}  // namespace nnferry::cli
