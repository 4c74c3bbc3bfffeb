#include <functional>

#include "devices/cpu/layer.h"
#include "ops/convert.h"
#include "ops/lookup.h"
#include "ops/unary.h"

namespace nnferry::cpu {
namespace {

using MapKernel = std::function<void(Source, Target, Extent)>;

// A function of each element of one tensor.
class MapLayer final : public Layer {
 public:
  MapLayer(const Context& context, const Node& node, MapKernel kernel, double relative_cost = 1)
      : Layer(context, node, node.As<Lookup>() != nullptr ? "table" : "elementwise", true),
        kernel_(std::move(kernel)),
        input_bytes_(context.type(node.inputs[0]).element_size()),
        output_bytes_(context.type(node.outputs[0]).element_size()) {
    cycles *= relative_cost;
    channel_block = context.kernels.vector_bytes;
    is_elementwise = input_bytes_ == output_bytes_;
  }

  void Run(const Job& job) const override {
    Extent extent{job.pixels.size(), job.channels.size()};
    if (job.input.pitch == extent.columns * input_bytes_ &&
        job.output.pitch == extent.columns * output_bytes_) {
      extent = {1, extent.rows * extent.columns};
    }
    kernel_(job.input.From(job.pixels.begin, job.channels.begin * input_bytes_),
            job.output.To(job.pixels.begin, job.channels.begin * output_bytes_), extent);
  }

 private:
  MapKernel kernel_;
  int64_t input_bytes_;
  int64_t output_bytes_;
};

bool HasKernel(UnaryKind kind) { return kind <= UnaryKind::kElu; }

template <typename Args>
MapKernel Bind(void (*kernel)(const Args&, Source, Target, Extent), const Args& args) {
  return [=](Source from, Target to, Extent extent) { kernel(args, from, to, extent); };
}

MapKernel LookupKernel(const Kernels& kernels, const Lookup::Table& table) {
  bool flips_sign = true;
  for (size_t i = 0; i < table.size(); ++i) flips_sign = flips_sign && table[i] == (i ^ 0x80);
  return [&kernels, table, flips_sign](Source from, Target to, Extent extent) {
    kernels.lookup(flips_sign ? nullptr : table.data(), from, to, extent);
  };
}

}  // namespace

std::unique_ptr<Layer> MakeMapLayer(const Context& context, const Node& node) {
  const Kernels& kernels = context.kernels;
  const auto make = [&](MapKernel kernel, double relative_cost) {
    return std::make_unique<MapLayer>(context, node, std::move(kernel), relative_cost);
  };
  const TensorType& from = context.type(node.inputs[0]);
  const TensorType& to = context.type(node.outputs[0]);
  if (const auto* lookup = node.As<Lookup>()) return make(LookupKernel(kernels, lookup->table), 1);
  if (const auto* unary = node.As<Unary>();
      unary != nullptr && HasKernel(unary->kind) && from.is_float32() && to.is_float32()) {
    return make(Bind(kernels.unary, {unary->kind, unary->alpha, BoundsOf(unary->clamp)}), 1.5);
  }
  if (node.As<Convert>() != nullptr && from.is_float32() && IsKernelByte(to)) {
    return make(Bind(kernels.quantize, ByteOutputOf(to)), 1);
  }
  if (node.As<Convert>() != nullptr && IsKernelByte(from) && to.is_float32()) {
    return make(Bind(kernels.dequantize, ByteInputOf(from)), 1);
  }
  if (node.As<Cast>() != nullptr && from.data_type == DataType::kUint8 && to.is_float32()) {
    return make(Bind(kernels.dequantize, {1, 0}), 1);
  }
  return nullptr;
}

}  // namespace nnferry::cpu
