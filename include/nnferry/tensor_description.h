#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nnferry/data_type.h"
#include "nnferry/tensor_hints.h"

namespace nnferry {

struct TensorDescription {
  std::string name;
  std::string signature_name;  // What the signature that is loaded calls it, if anything.
  DataType type = DataType::kFloat32;
  // An input's shape as the model states it, or an output's for such inputs. Empty if it is not
  // known before a run.
  std::optional<std::vector<int64_t>> shape;
  // The axes of an input that may have any length.
  std::vector<int> dynamic_axes;
  // real = (stored - zero_point) * scale. There is no pair, one, or one for each index along
  // `quantized_axis`.
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int quantized_axis = 0;
  TensorHints hints;
};

}  // namespace nnferry
