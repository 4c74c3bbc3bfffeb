#pragma once

#include "devices/cpu/kernels/kernels.h"
#include "graph/graph.h"
#include "ops/arithmetic.h"
#include "runtime/weight_cache.h"
#include "runtime/work.h"

namespace nnferry::cpu {

// What a program is fitted to.
struct Machine {
  const Kernels& kernels;
  int threads;
  int64_t l2_bytes;
  // The least work worth another thread: handing it over, with its data, costs about a microsecond.
  double cycles_per_thread = 3000;
  bool low_memory = false;
  bool allow_fp16 = false;
  // Whether vector additions have units of their own, so that paired products pay.
  bool has_spare_adders = false;
};

// What one thread does in a cycle, roughly.
Roof CycleRoof(const Kernels& kernels);

// What the parts of one program are built from. They keep nothing of it but `kernels`.
struct Context : Machine {
  Graph& graph;
  WeightCache& weights;
  const Machine& machine;  // Before `threads` was fitted to this graph.

  Shape shape(TensorId id) const { return graph[id].shape.value(); }
  const TensorType& type(TensorId id) const { return graph[id].type; }
  int64_t lanes() const { return kernels.vector_bytes / 4; }
  // How many threads are worth waking for this much work.
  int ThreadsFor(double cycles) const;
};

// Kernels compute on float32 and on quantised uint8.
inline bool IsKernelByte(const TensorType& type) {
  return type.data_type == DataType::kUint8 && type.is_quantized_byte();
}

// Whether the tensors are all float32, or all kernel bytes.
bool AreKernelTyped(const Graph& graph, std::initializer_list<TensorId> ids);

// Every tensor is seen as pixels of channels, which are its last axis.
inline int64_t ChannelsOf(const Shape& shape) { return shape.rank() == 0 ? 1 : shape.back(); }
inline int64_t PixelsOf(const Shape& shape) { return shape.Product(0, shape.rank() - 1); }
inline int64_t PixelBytes(const Tensor& tensor) {
  return ChannelsOf(tensor.shape.value()) * tensor.type.element_size();
}

// Names all but a constant's bytes that its values, less their zero points, depend on.
std::string WeightsName(const Tensor& weights);

// For float32 these two give values that no kernel reads.
ByteInput ByteInputOf(const TensorType& type);
ByteOutput ByteOutputOf(const TensorType& type, Clamp clamp = {});
inline Bounds BoundsOf(Clamp clamp) { return {clamp.min, clamp.max}; }

}  // namespace nnferry::cpu
