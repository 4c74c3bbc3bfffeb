#include "frontends/tflite/rules.h"

#include "ops/indexing.h"
#include "ops/operands.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"

namespace nnferry::tflite {

// The format also has TANH and SIGN_BIT here, which most of LiteRT's kernels ignore or refuse.
Result<Clamp> FusedClamp(int32_t code) {
  constexpr Clamp kActivations[] = {{}, kRelu, kReluN1To1, kRelu6};
  if (code < 0 || code >= std::ssize(kActivations)) {
    return Unsupported("fused activation {} is not supported", code);
  }
  return kActivations[code];
}

Result<Clamp> ReadActivation(OptionReader& options) { return FusedClamp(NNF_TRY(options.Enum())); }

Result<bool> ReadPadSame(OptionReader& options) {
  const int32_t padding = NNF_TRY(options.Padding());
  if (padding != 0 && padding != 1) return Invalid("padding {} is not valid", padding);
  return padding == 0;
}

Result<Window> ReadPaddingAndStrides(OptionReader& options) {
  Window window;
  window.y.pad_same = window.x.pad_same = NNF_TRY(ReadPadSame(options));
  window.x.stride = NNF_TRY(options.Int());
  window.y.stride = NNF_TRY(options.Int());
  return window;
}

Result<Pool> ReadPool(OptionReader& options, Pool::Kind kind) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(options));
  const int32_t width = NNF_TRY(options.Int());
  const int32_t height = NNF_TRY(options.Int());
  return Pool(kind, height, width, window, NNF_TRY(ReadActivation(options)));
}

Status Give(const Builder& b, std::span<const TensorId> results) {
  if (b.outputs.size() != results.size()) {
    return Invalid("it has {} outputs, not {}", b.outputs.size(), results.size());
  }
  for (size_t i = 0; i < results.size(); ++i) {
    b.AddNode(std::make_shared<Alias>(), {results[i]}, {b.outputs[i]});
  }
  return {};
}

Status CheckFloats(const Builder& b, std::span<const TensorId> operands) {
  for (const TensorId id : operands) {
    if (id != kNoTensor) NNF_TRY(CheckType("an input", b[id].type, types::kFloat32));
  }
  return {};
}

TensorId InOutputUnits(Builder& b, TensorId id) {
  return b.Reinterpret(id, b.output_type().quantization);
}

TensorId HybridWeights(Builder& b, TensorId id) {
  if (id == kNoTensor || b[id].type.data_type != DataType::kUint8 || !b[id].is_constant())
    return id;
  Tensor twin = b[id];
  twin.type.data_type = DataType::kInt8;
  std::ranges::fill(twin.type.quantization.zero_points, 0);
  return b.graph.Add(std::move(twin));
}

TensorId ZerosLike(const Builder& b, TensorId model, const TensorType& type) {
  return BroadcastTo(b, ZeroBytes(b, type), b.Apply(ShapeOf(), {model}, {DataType::kInt32}));
}

}  // namespace nnferry::tflite
