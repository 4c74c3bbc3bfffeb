#pragma once

#include <string_view>

#include "cli/array.h"
#include "nnferry/tensor_description.h"

namespace nnferry::cli {

bool IsWav(std::string_view file);

// The samples, from -1 to 1, in the input's shape and type. Silence fills a longer input.
Array WavToInput(std::string_view file, const TensorDescription& input);

}  // namespace nnferry::cli
