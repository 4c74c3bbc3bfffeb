#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/array.h"
#include "cli/image_input.h"
#include "nnferry/model.h"

namespace nnferry::cli {

struct InputArguments {
  std::vector<std::string> files;  // Each is FILE or NAME=FILE.
  Normalization normalization;
};

enum class MissingInputs { kRefuse, kGenerate };

// One array for each of the model's inputs.
std::vector<Array> LoadInputs(std::span<const TensorDescription> inputs,
                              const InputArguments& arguments, MissingInputs missing);

std::vector<TensorView> ViewsOf(const std::vector<Array>& arrays);

}  // namespace nnferry::cli
