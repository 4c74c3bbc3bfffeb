#include <algorithm>
#include <array>

#include "devices/cpu/layer.h"
#include "ops/binary.h"

namespace nnferry::cpu {
namespace {

bool HasKernel(BinaryKind kind) { return kind <= BinaryKind::kPrelu; }

// Runs the kernel over stretches of pixels along which both operands step evenly.
class BinaryLayer final : public Layer {
 public:
  BinaryLayer(const Context& context, const Node& node)
      : Layer(context, node, "elementwise", true),
        kernels_(context.kernels),
        element_bytes_(context.type(node.outputs[0]).element_size()) {
    const TensorId result = node.outputs[0];
    const Clamp clamp = node.As<Binary>()->clamp;

    input = {};
    args_ = {.kind = node.As<Binary>()->kind,
             .quantized = element_bytes_ == 1,
             .clamp = BoundsOf(clamp),
             .output = ByteOutputOf(context.type(result), clamp)};
    cycles *= args_.quantized ? 4 : 1;
    channel_block = kernels_.vector_bytes;
    is_elementwise = true;

    const Shape shape = context.shape(result);
    std::array<Shape, 2> strides;
    for (int side = 0; side < 2; ++side) {
      const TensorId id = node.inputs[side];
      const Shape own = context.shape(id);
      strides[side] = BroadcastStrides(own, shape);
      operands_[side] = {id, own.elements() == shape.elements(), ChannelsOf(own) < channels};
      (side == 0 ? args_.a : args_.b).bytes = ByteInputOf(context.type(id));
      if (operands_[side].is_full) {
        (input.id == kNoTensor ? input : second) = {id, output.pixel_bytes, true};
      } else {
        whole_inputs.push_back(id);
      }
    }
    MergePixelAxes(shape, strides);
    const auto varies_by_pixel = [](const Operand& x) {
      return x.repeats && x.strides.back() != 0;
    };
    is_quick_in_place = output.pixel_bytes % kernels_.vector_bytes == 0 ||
                        std::ranges::none_of(operands_, varies_by_pixel);
  }

  int64_t Prepare(int64_t /*band_pixels*/) override {
    return HasShortPixels() ? kTiledPixels * output.pixel_bytes : 0;
  }

  void Run(const Job& job) const override {
    const int64_t stretch = axes_.back();
    for (int64_t pixel = job.pixels.begin; pixel < job.pixels.end;) {
      const int64_t count = std::min(job.pixels.end - pixel, stretch - pixel % stretch);
      BinaryArgs args = args_;
      Locate(job, operands_[0], pixel, args.a);
      Locate(job, operands_[1], pixel, args.b);
      RunStretch(args, job.output.To(pixel, job.channels.begin * element_bytes_),
                 {count, job.channels.size()}, job.scratch);
      pixel += count;
    }
  }

 private:
  static constexpr int64_t kTiledPixels = 64;

  struct Operand {
    TensorId id;
    bool is_full;
    bool repeats;   // Along the channels.
    Shape strides;  // In bytes, along axes_.
  };

  void MergePixelAxes(const Shape& shape, const std::array<Shape, 2>& strides) {
    for (int axis = 0; axis < shape.rank() - 1; ++axis) {
      if (shape[axis] == 1) continue;
      const auto continues = [&](int side) {
        return operands_[side].strides.back() == strides[side][axis] * shape[axis] * element_bytes_;
      };
      if (axes_.rank() == 0 || !continues(0) || !continues(1)) AddAxis();
      axes_.back() *= shape[axis];
      for (const int side : {0, 1})
        operands_[side].strides.back() = strides[side][axis] * element_bytes_;
    }
    if (axes_.rank() == 0) AddAxis();
  }

  void AddAxis() {
    axes_.push_back(1);
    for (Operand& operand : operands_) operand.strides.push_back(0);
  }

  void Locate(const Job& job, const Operand& operand, int64_t pixel,
              BinaryArgs::Operand& located) const {
    const int64_t offset = operand.repeats ? 0 : job.channels.begin * element_bytes_;
    located.repeats = operand.repeats;
    located.rows =
        operand.is_full
            ? (operand.id == input.id ? job.input : job.second).From(pixel, offset)
            : Source{job.frame.Data(operand.id) + OffsetOf(pixel, axes_, operand.strides) + offset,
                     operand.strides.back()};
  }

  bool HasShortPixels() const {
    return output.pixel_bytes < 2 * kernels_.vector_bytes &&
           output.pixel_bytes % kernels_.vector_bytes != 0;
  }

  // Makes the kernel's rows as long as the operands allow.
  void RunStretch(BinaryArgs& args, Target to, Extent extent, std::byte* scratch) const {
    const int64_t row_bytes = extent.columns * element_bytes_;
    const auto is_dense = [&](const BinaryArgs::Operand& x) {
      return !x.repeats && x.rows.pitch == row_bytes;
    };
    const bool a_leads = is_dense(args.a);
    BinaryArgs::Operand& lead = a_leads ? args.a : args.b;
    BinaryArgs::Operand& other = a_leads ? args.b : args.a;
    if (to.pitch != row_bytes || !is_dense(lead)) return kernels_.binary(args, to, extent);

    const bool is_fixed = other.rows.pitch == 0;
    if (is_dense(other) || (is_fixed && (other.repeats || extent.columns == 1))) {
      other.repeats = is_fixed;
      return kernels_.binary(args, to, {1, extent.rows * extent.columns});
    }
    if (is_fixed && HasShortPixels() && extent.rows >= 4 * kTiledPixels) {
      // The other operand is one short pixel, which is repeated into a long one.
      kernels_.copy(other.rows, nullptr, {scratch, row_bytes}, {kTiledPixels, row_bytes});
      other.rows.data = scratch;
      to.pitch = lead.rows.pitch = kTiledPixels * row_bytes;
      const int64_t tiles = extent.rows / kTiledPixels;
      kernels_.binary(args, to, {tiles, kTiledPixels * extent.columns});
      lead.rows.data += tiles * to.pitch;
      to.data += tiles * to.pitch;
      extent = {1, extent.rows % kTiledPixels * extent.columns};
    }
    kernels_.binary(args, to, extent);
  }

  const Kernels& kernels_;
  int64_t element_bytes_;
  BinaryArgs args_{};
  Shape axes_;  // The output's, without the channels, and merged where both operands allow.
  std::array<Operand, 2> operands_{};
};

}  // namespace

std::unique_ptr<Layer> MakeBinaryLayer(const Context& context, const Node& node) {
  if (node.As<Binary>() == nullptr || !HasKernel(node.As<Binary>()->kind) ||
      !AreKernelTyped(context.graph, {node.inputs[0], node.inputs[1], node.outputs[0]})) {
    return nullptr;
  }
  return std::make_unique<BinaryLayer>(context, node);
}

}  // namespace nnferry::cpu
