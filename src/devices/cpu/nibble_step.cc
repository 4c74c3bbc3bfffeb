#include <algorithm>
#include <cstring>

#include "base/integer_math.h"
#include "base/thread_pool.h"
#include "devices/cpu/integer_steps.h"
#include "ops/blockwise_mat_mul.h"
#include "runtime/digest.h"

namespace nnferry::cpu {
namespace {

constexpr int64_t kPairLength = 8;
// A longer block's sum could overflow.
constexpr int64_t kLongestBlock = 1 << 16;
constexpr int64_t kBandRows = 48;

// Each task quantises a band of rows, and multiplies it by a share of the panels.
class NibbleStep final : public Step {
 public:
  NibbleStep(const Context& context, const Node& node)
      : kernels_(context.kernels),
        rows_(PixelsOf(context.shape(node.outputs[0]))),
        columns_(context.shape(node.inputs[1])[0]),
        depth_(context.shape(node.inputs[1])[1]),
        blocks_(context.shape(node.inputs[2])[1]),
        pairs_(CeilDiv(depth_ / blocks_, kPairLength)),
        panel_(kernels_.panel_vectors * context.lanes()),
        panels_(CeilDiv(columns_, panel_)),
        clamp_(BoundsOf(node.As<BlockwiseMatMul>()->clamp)),
        bias_(panels_ * panel_) {
    const Graph& graph = context.graph;
    tensors = {node.inputs[0], node.outputs[0]};
    operations = {{graph, node, "quantise, int4 product"}};
    const Buffer& weights = graph[node.inputs[1]].data;
    const Buffer& scales = graph[node.inputs[2]].data;
    const std::string name = fmt::format("nibbles {}x{}x{} {}", columns_, blocks_, pairs_,
                                         Digest().AddBytes(scales.bytes()).ToHex());
    packed_ = context.weights.Get(weights, name, [&] { return Pack(weights, scales.as<float>()); });
    if (node.inputs[3] != kNoTensor) {
      std::ranges::copy(graph[node.inputs[3]].data.as<float>(), bias_.begin());
    }
    const auto weight_count = static_cast<double>(columns_ * depth_);
    // One row is bound by reading the weights.
    workers =
        context.ThreadsFor(weight_count * static_cast<double>(rows_ + 2) / kernels_.byte_rate);
    shares_ = std::min(panels_, CeilDiv(workers, CeilDiv(rows_, kBandRows)));
    scratch_bytes = kBandRows * RowBytes();
  }

  bool is_packed() const { return packed_.size() > 0; }

  Status Run(const Frame& frame) const override {
    ParallelFor(workers, CeilDiv(rows_, kBandRows) * shares_, [&](int64_t task, int worker) {
      const int64_t row = task / shares_ * kBandRows;
      const int64_t share = task % shares_;
      RunPart(frame, {row, std::min(rows_, row + kBandRows)},
              {panels_ * share / shares_, panels_ * (share + 1) / shares_}, frame.Scratch(worker));
    });
    return {};
  }

 private:
  int64_t RowBytes() const { return blocks_ * pairs_ * kPairLength; }
  int64_t PanelBytes() const { return blocks_ * (pairs_ + 1) * panel_ * 4; }

  // The panels, and then each column's sum of real weights. Empty if a weight is too wide.
  Buffer Pack(const Buffer& source, std::span<const float> scales) const {
    const std::span<const int8_t> weights = source.as<int8_t>();
    if (std::ranges::any_of(weights, [](int8_t w) { return w < -8 || w > 7; })) {
      return Buffer::Copy({});
    }
    Storage packed(panels_ * (PanelBytes() + panel_ * 4));
    std::memset(packed.data(), 0, packed.size());
    auto* const terms = reinterpret_cast<float*>(packed.data() + panels_ * PanelBytes());
    const int64_t length = depth_ / blocks_;
    for (int64_t column = 0; column < columns_; ++column) {
      uint8_t* to = packed.as<uint8_t>() + column / panel_ * PanelBytes() + column % panel_ * 4;
      double total = 0;
      for (int64_t block = 0; block < blocks_; ++block, to += (pairs_ + 1) * panel_ * 4) {
        const int8_t* from = &weights[column * depth_ + block * length];
        int32_t sum = 0;
        for (int64_t i = 0; i < length; ++i) {
          to[(i >> 3) * panel_ * 4 + (i & 3)] |= (from[i] & 15) << (i & 4);
          sum += from[i];
        }
        const float scale = scales[column * blocks_ + block];
        std::memcpy(to + pairs_ * panel_ * 4, &scale, sizeof(scale));
        total += double{scale} * sum;
      }
      terms[column] = static_cast<float>(total);
    }
    return Buffer(std::move(packed));
  }

  void RunPart(const Frame& frame, Interval rows, Interval panels, std::byte* bytes) const {
    const Pixels input{frame.Data(tensors[0]), depth_ * 4};
    Bounds bounds[kBandRows];
    float terms[kBandRows];
    float scales[kBandRows];
    kernels_.range(input.From(rows.begin), {rows.size(), depth_}, bounds);
    const int64_t length = depth_ / blocks_;
    const Extent extent = length % kPairLength == 0 ? Extent{1, depth_} : Extent{blocks_, length};
    for (int64_t i = 0; i < rows.size(); ++i) {
      const DynamicRange range(bounds[i].min, bounds[i].max);
      terms[i] = static_cast<float>(kernels_.input_offset - range.zero_point);
      scales[i] = range.scale;
      kernels_.quantize({range.inverse_scale, range.zero_point, 0, 255},
                        {input.At(rows.begin + i), length * 4},
                        {bytes + i * RowBytes(), pairs_ * kPairLength}, extent);
    }
    const int64_t column = panels.begin * panel_;
    const auto* sums = reinterpret_cast<const float*>(packed_.data() + panels_ * PanelBytes());
    kernels_.nibble_gemm(
        {.extent = {rows.size(), std::min(columns_, panels.end * panel_) - column},
         .input = {bytes, RowBytes()},
         .blocks = blocks_,
         .pairs = pairs_,
         .weights = packed_.data() + panels.begin * PanelBytes(),
         .column_terms = sums + column,
         .bias = &bias_[column],
         .row_terms = terms,
         .row_scales = scales,
         .clamp = clamp_,
         .output = Pixels{frame.Data(tensors[1]), columns_ * 4}.To(rows.begin, column * 4)});
  }

  const Kernels& kernels_;
  int64_t rows_;
  int64_t columns_;
  int64_t depth_;
  int64_t blocks_;
  int64_t pairs_;
  int64_t panel_;  // In columns.
  int64_t panels_;
  Bounds clamp_;
  std::vector<float> bias_;
  Buffer packed_;
  int64_t shares_ = 1;
};

}  // namespace

std::unique_ptr<Step> MakeNibbleStep(const Context& context, const Node& node) {
  if (node.As<BlockwiseMatMul>() == nullptr) return nullptr;
  for (const TensorId id : std::span(node.inputs).subspan(1)) {
    if (id != kNoTensor && !context.graph[id].is_constant()) return nullptr;
  }
  if (context.shape(node.inputs[1])[1] / context.shape(node.inputs[2])[1] > kLongestBlock) {
    return nullptr;
  }
  auto step = std::make_unique<NibbleStep>(context, node);
  return step->is_packed() ? std::move(step) : nullptr;
}

}  // namespace nnferry::cpu
