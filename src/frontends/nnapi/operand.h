#pragma once

#include <optional>
#include <vector>

#include "abi/nnapi/codes.h"

namespace nnferry::nnapi {

// 0 is an unknown length, and a tensor without any has an unknown rank.
using Dims = std::vector<uint32_t>;

// All that either knows, unless they disagree.
Result<Dims> Combine(const Dims& a, const Dims& b);

struct OperandType {
  static Result<OperandType> From(const ANeuralNetworksOperandType& type);
  Status SetChannels(const ANeuralNetworksSymmPerChannelQuantParams& params);

  int32_t code() const { return info->code; }
  bool is_specified() const;
  // Known if it is specified.
  std::optional<size_t> byte_size() const;
  Result<Shape> shape() const;
  // Whether a tensor of this shape can have this type.
  bool Admits(const Shape& shape) const;
  // Whether all but the dimensions are equal.
  bool HasElementsOf(const OperandType& other) const;
  TensorType tensor_type() const;
  std::string ToString() const;  // "TENSOR_FLOAT32 [1, ?]"

  const OperandInfo* info;
  Dims dims;
  float scale = 0;
  int32_t zero_point = 0;
  Quantization channels;  // Of a per-channel tensor.
};

}  // namespace nnferry::nnapi
