#pragma once

#include <vector>

#include "cli/array.h"
#include "cli/image.h"
#include "nnferry/model.h"

namespace nnferry::cli {

// real = (pixel - mean) / std. Each list is empty, has one value, or has one for each channel.
struct Normalization {
  std::vector<double> mean;
  std::vector<double> std;

  bool is_given() const { return !mean.empty() || !std.empty(); }
};

// Scales the image to the input's size, and converts it to its channels, layout and type.
Array ImageToInput(Image image, const TensorDescription& input, const Normalization& normalization);

}  // namespace nnferry::cli
