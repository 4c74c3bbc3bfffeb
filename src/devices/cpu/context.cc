
#include "devices/cpu/context.h"

#include <algorithm>

namespace nnferry::cpu {

Roof CycleRoof(const Kernels& kernels) {
  return {kernels.float_rate, kernels.byte_rate, static_cast<double>(kernels.vector_bytes) / 2};
}

int Context::ThreadsFor(double cycles) const {
  return static_cast<int>(std::clamp<double>(cycles / cycles_per_thread, 1, threads));
}

bool AreKernelTyped(const Graph& graph, std::initializer_list<TensorId> ids) {
  return std::ranges::all_of(ids, [&](TensorId id) { return graph[id].type.is_float32(); }) ||
         std::ranges::all_of(ids, [&](TensorId id) { return IsKernelByte(graph[id].type); });
}

std::string WeightsName(const Tensor& weights) {
  std::string name = fmt::format("{} {} ", NameOf(weights.type.data_type), weights.shape.value());
  for (const int32_t zero : weights.type.quantization.zero_points) name += static_cast<char>(zero);
  return name;
}

ByteInput ByteInputOf(const TensorType& type) {
  return type.is_quantized() ? ByteInput{type.scale(), type.zero_point()} : ByteInput{1, 0};
}

ByteOutput ByteOutputOf(const TensorType& type, Clamp clamp) {
  if (!type.is_quantized()) return {};
  const Quantizer quantizer(type, clamp);
  return {quantizer.inverse_scale, quantizer.zero_point, quantizer.min, quantizer.max};
}

}  // namespace nnferry::cpu
