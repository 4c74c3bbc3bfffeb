#include <algorithm>

#include "devices/cpu/window_layer.h"
#include "ops/pool.h"

namespace nnferry::cpu {
namespace {

class PoolLayer final : public WindowLayer {
 public:
  PoolLayer(const Context& context, const Node& node, const Pool& op, const Sweep& y,
            const Sweep& x)
      : WindowLayer(context, node, "pool", y, x, true) {
    const TensorType& from = context.type(node.inputs[0]);
    const TensorType& to = context.type(node.outputs[0]);
    args_ = {
        .reduce = {.reduction = op.kind == Pool::Kind::kMax ? Reduction::kMax : Reduction::kSum,
                   .quantized = from.is_quantized(),
                   .input_zero_point = ByteInputOf(from).zero_point,
                   .clamp = BoundsOf(op.clamp),
                   .output = ByteOutputOf(to, op.clamp)},
        .input_scale = ByteInputOf(from).scale,
        .output_scale = ByteInputOf(to).scale,
        .channels = channels,
        .window_width = x.taps,
        .stride = x.stride,
        .pad_before = x.pad_before,
        .output_width = x.output};
    cycles = static_cast<double>(pixels * output.pixel_bytes) /
             static_cast<double>(kernels_.vector_bytes) *
             static_cast<double>(std::min(y.taps, y.input) * std::min(x.taps, x.input));
  }

  void Run(const Job& job) const override {
    const BandRows rows = RowsOf(job.pixels);
    PoolArgs args = args_;
    for (int64_t row = 0; row < rows.count; ++row) {
      const Interval read = InputRows({rows.image, rows.first + row, 1});
      args.input = job.input.From(InputPixel(rows.image, read.begin));
      args.input_pixels = {read.size(), x_.input};
      kernels_.pool(args, job.output.To(job.pixels.begin + row * x_.output));
    }
  }

 private:
  PoolArgs args_{};
};

}  // namespace

std::unique_ptr<Layer> MakePoolLayer(const Context& context, const Node& node) {
  const auto* pool = node.As<Pool>();
  if (pool == nullptr || !AreKernelTyped(context.graph, {node.inputs[0], node.outputs[0]}))
    return nullptr;
  const Shape image = context.shape(node.inputs[0]);
  if (std::min(pool->height, image[1]) * std::min(pool->width, image[2]) > kLongestByteReduction)
    return nullptr;
  return std::make_unique<PoolLayer>(context, node, *pool,
                                     Resolve(pool->window.y, image[1], pool->height).value(),
                                     Resolve(pool->window.x, image[2], pool->width).value());
}

}  // namespace nnferry::cpu
