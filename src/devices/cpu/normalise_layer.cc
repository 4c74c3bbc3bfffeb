#include <functional>

#include "devices/cpu/layer.h"
#include "ops/layer_norm.h"
#include "ops/softmax.h"

namespace nnferry::cpu {
namespace {

// A function of each pixel's channels, taken together.
class NormaliseLayer final : public Layer {
 public:
  using Kernel = std::function<void(const Job&, Source, Target, Extent)>;

  NormaliseLayer(const Context& context, const Node& node, Kernel kernel)
      : Layer(context, node, node.As<Softmax>() != nullptr ? "softmax" : "layer norm", true),
        kernel_(std::move(kernel)) {
    const bool is_float = context.type(node.inputs[0]).is_float32();

    whole_inputs.assign(node.inputs.begin() + 1, node.inputs.end());
    is_elementwise = true;
    is_quick_in_place = output.pixel_bytes % context.kernels.vector_bytes == 0;
    cycles *= is_float ? 2 : 24;
  }

  int64_t Prepare(int64_t /*band_pixels*/) override { return channels * 4; }

  void Run(const Job& job) const override {
    kernel_(job, job.input.From(job.pixels.begin), job.output.To(job.pixels.begin),
            {job.pixels.size(), channels});
  }

 private:
  Kernel kernel_;
};

NormaliseLayer::Kernel KernelOf(const Context& context, const Node& node) {
  const Kernels* kernels = &context.kernels;
  if (const auto* norm = node.As<LayerNorm>()) {
    return [kernels, epsilon = norm->epsilon, ids = node.inputs](const Job& job, Source from,
                                                                 Target to, Extent extent) {
      kernels->layer_norm(epsilon, reinterpret_cast<const float*>(job.frame.Data(ids[1])),
                          reinterpret_cast<const float*>(job.frame.Data(ids[2])), from, to, extent);
    };
  }
  const float beta = node.As<Softmax>()->beta;
  if (context.type(node.inputs[0]).is_float32()) {
    return [kernels, beta](const Job& /*job*/, Source from, Target to, Extent extent) {
      kernels->softmax(beta, from, to, extent);
    };
  }
  const QuantizedSoftmax softmax(beta, context.type(node.inputs[0]), context.type(node.outputs[0]));
  constexpr int64_t kShortRow = 12;
  if (context.shape(node.inputs[0]).back() <= kShortRow) {
    return [softmax](const Job& /*job*/, Source from, Target to, Extent extent) {
      for (int64_t row = 0; row < extent.rows; ++row)
        softmax.Run(from.data + row * from.pitch, to.data + row * to.pitch, 1, extent.columns);
    };
  }
  return [kernels, softmax, bytes = ByteOutputOf(context.type(node.outputs[0]))](
             const Job& job, Source from, Target to, Extent extent) {
    kernels->softmax_bytes(softmax.exponentials().data(), bytes, from, to, extent,
                           reinterpret_cast<int32_t*>(job.scratch));
  };
}

}  // namespace

std::unique_ptr<Layer> MakeNormaliseLayer(const Context& context, const Node& node) {
  if ((node.As<Softmax>() == nullptr && node.As<LayerNorm>() == nullptr) ||
      !AreKernelTyped(context.graph, {node.inputs[0], node.outputs[0]})) {
    return nullptr;
  }
  return std::make_unique<NormaliseLayer>(context, node, KernelOf(context, node));
}

}  // namespace nnferry::cpu
