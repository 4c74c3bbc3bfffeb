#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "graph/shape.h"
#include "nnferry/data_type.h"
#include "nnferry/tensor_hints.h"

namespace nnferry {

// real = (stored - zero_point) * scale. There is no pair, one, or one for each index along `axis`.
struct Quantization {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int axis = 0;

  bool operator==(const Quantization&) const = default;
};

struct TensorType {
  DataType data_type = DataType::kFloat32;
  Quantization quantization;

  static TensorType Quantized(DataType data_type, float scale, int32_t zero_point) {
    return {data_type, {{scale}, {zero_point}}};
  }

  bool is_float32() const { return data_type == DataType::kFloat32; }
  bool is_byte() const { return data_type == DataType::kInt8 || data_type == DataType::kUint8; }
  bool is_quantized() const { return !quantization.scales.empty(); }
  bool is_per_channel() const { return quantization.scales.size() > 1; }
  // int8 or uint8 with a single scale: the type of a quantised activation.
  bool is_quantized_byte() const { return is_byte() && quantization.scales.size() == 1; }
  float scale(int64_t channel = 0) const {
    return quantization.scales[is_per_channel() ? channel : 0];
  }
  int32_t zero_point(int64_t channel = 0) const {
    return quantization.zero_points[is_per_channel() ? channel : 0];
  }
  int64_t element_size() const { return static_cast<int64_t>(SizeOf(data_type)); }
  std::string ToString() const;  // "float32", "quantised int8", "per-channel int8"

  bool operator==(const TensorType&) const = default;
};

struct Tensor {
  std::string name;
  TensorType type;
  // Constants always have a shape, and a graph's inputs may have a default one. The others get
  // theirs when the graph is specialised.
  std::optional<Shape> shape;
  // Bit n is set if the model declares that axis n of this input may have any length.
  uint32_t dynamic_axes = 0;
  // Present for constants alone, and aligned for the data type.
  Buffer data;
  std::shared_ptr<const TensorHints> hints;  // Only a model's inputs and outputs may have any.

  bool is_constant() const { return static_cast<bool>(data); }
  int64_t byte_size() const { return shape->elements() * type.element_size(); }
};

// Checks the quantisation against the type and shape, and a constant's size and alignment.
Status Validate(const Tensor& tensor);

}  // namespace nnferry
