#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/array.h"
#include "cli/image_input.h"
#include "nnferry/model.h"

namespace nnferry::cli {

// Of stored values, both ends included.
struct ValueRange {
  double low;
  double high;
};

struct InputArguments {
  std::vector<std::string> files;  // Each is FILE or NAME=FILE.
  Normalization normalization;
  // By the input's index, for those that `files` leaves out.
  std::map<size_t, std::string> raw_files;
  std::map<size_t, ValueRange> ranges;
};

enum class MissingInputs { kRefuse, kGenerate };

// Fails unless the arguments give each input exactly one file.
void CheckFilesFit(std::span<const TensorDescription> inputs, const InputArguments& arguments);

// One array for each of the model's inputs.
std::vector<Array> LoadInputs(std::span<const TensorDescription> inputs,
                              const InputArguments& arguments, MissingInputs missing);

std::string NamesOf(std::span<const TensorDescription> inputs);  // "a, b"

std::vector<TensorView> ViewsOf(const std::vector<Array>& arrays);

}  // namespace nnferry::cli
