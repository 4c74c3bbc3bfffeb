#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nnferry {

// What a model's metadata says of an input or output. nnferry does not apply any of it.
struct TensorHints {
  // An input takes (value - mean) / deviation. Each list is empty, or has one entry or one a
  // channel.
  std::vector<float> mean;
  std::vector<float> deviation;
  uint32_t sample_rate = 0;  // Of audio, in hertz.
  // The labels of the last axis, one a line, in the zip archive that ends the model's file.
  std::string label_file;
};

}  // namespace nnferry
