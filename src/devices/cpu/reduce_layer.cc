#include <algorithm>

#include "devices/cpu/layer.h"
#include "ops/pool.h"
#include "ops/reduce.h"

namespace nnferry::cpu {
namespace {

// A tensor as [outer, reduced, inner].
struct Split {
  int64_t outer = 1;
  int64_t reduced = 1;
  int64_t inner = 1;
};

// There is none if a kept axis lies between reduced ones.
std::optional<Split> SplitAround(const Shape& shape, uint32_t axes) {
  Split split;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_reduced = (axes >> axis & 1) != 0;
    if (is_reduced && split.inner > 1) return std::nullopt;
    (is_reduced ? split.reduced : split.reduced > 1 ? split.inner : split.outer) *= shape[axis];
  }
  return split;
}

// Its pixels are the outer index, whatever the tensors' own last axes are.
class SplitLayer : public Layer {
 protected:
  SplitLayer(const Context& context, const Node& node, const Split& split, const ReduceArgs& args)
      : Layer(context, node, "reduce", false),
        kernels_(context.kernels),
        split_(split),
        args_(args),
        input_bytes_(context.type(node.inputs[0]).element_size()),
        output_bytes_(context.type(node.outputs[0]).element_size()) {
    input.pixel_bytes = split.reduced * split.inner * input_bytes_;
    output.pixel_bytes = split.inner * output_bytes_;
    pixels = split.outer;
    channels = split.inner;
    channel_block = kernels_.vector_bytes;
    cycles *= args.quantized ? 2 : 0.5;
  }

  Source Rows(const Job& job, int64_t pixel) const {
    return {job.input.At(pixel) + job.channels.begin * input_bytes_, split_.inner * input_bytes_};
  }
  std::byte* Results(const Job& job, int64_t pixel) const {
    return job.output.At(pixel) + job.channels.begin * output_bytes_;
  }

  const Kernels& kernels_;
  Split split_;
  ReduceArgs args_;
  int64_t input_bytes_;
  int64_t output_bytes_;
};

class ReduceLayer final : public SplitLayer {
 public:
  ReduceLayer(const Context& context, const Node& node, const Split& split, const ReduceArgs& args)
      : SplitLayer(context, node, split, args) {}

  void Run(const Job& job) const override {
    if (split_.inner == 1) {
      return kernels_.reduce_rows(args_, job.input.From(job.pixels.begin),
                                  {job.pixels.size(), split_.reduced},
                                  Results(job, job.pixels.begin));
    }
    for (int64_t pixel = job.pixels.begin; pixel < job.pixels.end; ++pixel) {
      kernels_.reduce_columns(args_, Rows(job, pixel), {split_.reduced, job.channels.size()},
                              Results(job, pixel));
    }
  }
};

class LocateLayer final : public SplitLayer {
 public:
  LocateLayer(const Context& context, const Node& node, const Split& split, const ReduceArgs& args)
      : SplitLayer(context, node, split, args) {
    cycles *= 2;
  }

  int64_t Prepare(int64_t band) override { return (split_.inner == 1 ? band : split_.inner) * 4; }

  void Run(const Job& job) const override {
    auto* indices = reinterpret_cast<int32_t*>(job.scratch);
    if (split_.inner == 1) {
      kernels_.locate_in_rows(args_, job.input.From(job.pixels.begin),
                              {job.pixels.size(), split_.reduced}, indices);
      return Store(indices, job.pixels.size(), Results(job, job.pixels.begin));
    }
    for (int64_t pixel = job.pixels.begin; pixel < job.pixels.end; ++pixel) {
      kernels_.locate_in_columns(args_, Rows(job, pixel), {split_.reduced, job.channels.size()},
                                 indices);
      Store(indices, job.channels.size(), Results(job, pixel));
    }
  }

 private:
  void Store(const int32_t* indices, int64_t count, std::byte* to) const {
    if (output_bytes_ == 4) {
      std::copy_n(indices, count, reinterpret_cast<int32_t*>(to));
    } else {
      std::copy_n(indices, count, reinterpret_cast<int64_t*>(to));
    }
  }
};

std::unique_ptr<Layer> MakeReduction(const Context& context, const Node& node, Reduce::Kind kind,
                                     uint32_t axes, Clamp clamp) {
  const TensorType& from = context.type(node.inputs[0]);
  const TensorType& to = context.type(node.outputs[0]);
  const std::optional<Split> split = SplitAround(context.shape(node.inputs[0]), axes);
  const Reduction reduction = kind == Reduce::Kind::kMax   ? Reduction::kMax
                              : kind == Reduce::Kind::kMin ? Reduction::kMin
                                                           : Reduction::kSum;
  if (!split || kind == Reduce::Kind::kProduct ||
      !AreKernelTyped(context.graph, {node.inputs[0], node.outputs[0]}) ||
      (from.is_quantized() && split->reduced > kLongestByteReduction)) {
    return nullptr;
  }
  const float multiplier = MeanMultiplier(ByteInputOf(from).scale, ByteInputOf(to).scale,
                                          kind == Reduce::Kind::kMean ? split->reduced : 1);
  return std::make_unique<ReduceLayer>(
      context, node, *split,
      ReduceArgs{reduction, from.is_quantized(), multiplier, ByteInputOf(from).zero_point,
                 BoundsOf(clamp), ByteOutputOf(to, clamp)});
}

std::unique_ptr<Layer> MakeLocate(const Context& context, const Node& node, const ArgReduce& op) {
  const TensorType& type = context.type(node.inputs[0]);
  const int axis = ArgReduce::Axis(context.graph.InputsOf(node)).value();
  const Split split = SplitAround(context.shape(node.inputs[0]), 1U << axis).value();
  const bool is_byte = type.data_type == DataType::kUint8;
  if (!type.is_float32() && !(is_byte && split.reduced <= kLongestByteReduction)) return nullptr;
  const Reduction reduction = op.kind == ArgReduce::Kind::kMax ? Reduction::kMax : Reduction::kMin;
  return std::make_unique<LocateLayer>(context, node, split, ReduceArgs{reduction, is_byte});
}

bool AveragesWholeImage(const Pool& pool, const Shape& image) {
  const auto covers = [](const WindowAxis& axis, int64_t size, int64_t taps) {
    const Sweep sweep = Resolve(axis, size, taps).value();
    return sweep.output == 1 && taps - sweep.pad_before >= size;
  };
  return pool.kind == Pool::Kind::kAverage && covers(pool.window.y, image[1], pool.height) &&
         covers(pool.window.x, image[2], pool.width);
}

}  // namespace

std::unique_ptr<Layer> MakeReduceLayer(const Context& context, const Node& node) {
  if (const auto* reduce = node.As<Reduce>()) {
    return MakeReduction(context, node, reduce->kind,
                         Reduce::Axes(context.graph.InputsOf(node)).value(), {});
  }
  if (const auto* pool = node.As<Pool>();
      pool != nullptr && AveragesWholeImage(*pool, context.shape(node.inputs[0]))) {
    return MakeReduction(context, node, Reduce::Kind::kMean, 0b0110, pool->clamp);
  }
  if (const auto* locate = node.As<ArgReduce>()) return MakeLocate(context, node, *locate);
  return nullptr;
}

}  // namespace nnferry::cpu
