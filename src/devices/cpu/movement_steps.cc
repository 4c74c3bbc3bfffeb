#include "devices/cpu/movement_steps.h"

#include <algorithm>

#include "base/integer_math.h"
#include "base/thread_pool.h"
#include "ops/concat.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "passes/simplify.h"

namespace nnferry::cpu {
namespace {

// Copies blocks of rows into one tensor.
class CopyStep final : public Step {
 public:
  struct Block {
    TensorId source;  // Or kNoTensor, for `fill`.
    int64_t source_offset;
    int64_t source_pitch;
    int64_t offset;
    int64_t row_bytes;
  };

  CopyStep(const Context& context, const Node& node, int64_t rows, int64_t pitch,
           std::vector<Block> blocks, std::vector<std::byte> fill = {})
      : kernels_(context.kernels),
        result_(node.outputs[0]),
        rows_(rows),
        pitch_(pitch),
        blocks_(std::move(blocks)),
        fill_(std::move(fill)) {
    tensors = {result_};
    int64_t row_bytes = 0;
    for (const Block& block : blocks_) {
      tensors.push_back(block.source);
      row_bytes += block.row_bytes;
    }
    operations = {{context.graph, node, "copy"}};
    operations[0].work.bytes = 2 * static_cast<double>(rows * row_bytes);
    // The blocks of a band of rows meet in the L1 cache.
    constexpr int64_t kBandBytes = 16 << 10;
    band_rows_ = CeilDiv(kBandBytes, row_bytes);
    workers = context.ThreadsFor(static_cast<double>(rows * row_bytes) / 16);
  }

  Status Run(const Frame& frame) const override {
    ParallelFor(workers, CeilDiv(rows_, band_rows_), [&](int64_t band, int /*worker*/) {
      const int64_t first = band * band_rows_;
      for (const Block& block : blocks_) {
        const std::byte* source =
            block.source == kNoTensor ? fill_.data() : frame.Data(block.source);
        kernels_.copy(
            {source + block.source_offset + first * block.source_pitch, block.source_pitch},
            nullptr, {frame.Data(result_) + block.offset + first * pitch_, pitch_},
            {std::min(band_rows_, rows_ - first), block.row_bytes});
      }
    });
    return {};
  }

 private:
  const Kernels& kernels_;
  TensorId result_;
  int64_t rows_;
  int64_t pitch_;
  int64_t band_rows_;
  std::vector<Block> blocks_;
  std::vector<std::byte> fill_;
};

std::unique_ptr<Step> MakeConcatStep(const Context& context, const Views& views, const Node& node) {
  const Graph& graph = context.graph;
  const TensorId result = node.outputs[0];
  const int64_t rows = context.shape(result).Product(0, ConcatAxis(graph, node));
  std::vector<CopyStep::Block> blocks;
  int64_t offset = 0;
  for (const TensorId input : node.inputs) {
    const int64_t row_bytes = graph[input].byte_size() / rows;
    if (row_bytes > 0 && !views.IsInside(input, result, offset)) {
      blocks.push_back({input, 0, views.Pitch(input, row_bytes), offset, row_bytes});
    }
    offset += row_bytes;
  }
  if (blocks.empty()) return nullptr;
  return std::make_unique<CopyStep>(context, node, rows, views.Pitch(result, offset),
                                    std::move(blocks));
}

}  // namespace

bool IsMovement(const Node& node) {
  return node.As<Reshaping>() != nullptr || node.As<Walk>() != nullptr ||
         node.As<Concat>() != nullptr;
}

std::unique_ptr<Step> MakeMovementStep(const Context& context, const Views& views,
                                       const Node& node) {
  if (context.graph[node.outputs[0]].byte_size() == 0) return nullptr;
  if (node.As<Concat>() != nullptr) return MakeConcatStep(context, views, node);
  const Graph& graph = context.graph;
  const TensorId source = node.inputs[0];
  const TensorId result = node.outputs[0];
  const auto* walk = node.As<Walk>();
  const int64_t offset =
      walk != nullptr ? walk->read.offset * graph[source].type.element_size() : 0;
  if (views.IsInside(result, source, offset)) return nullptr;

  if (PitchedSliceStart(graph, node)) {
    const int64_t row_bytes = PixelBytes(graph[result]);
    const CopyStep::Block block{source, offset, views.Pitch(source, PixelBytes(graph[source])), 0,
                                row_bytes};
    return std::make_unique<CopyStep>(context, node, PixelsOf(context.shape(result)),
                                      views.Pitch(result, row_bytes), std::vector{block});
  }
  if (walk != nullptr) return MakeWalkStep(context, node);
  const CopyStep::Block block{source, 0, 0, 0, graph[result].byte_size()};
  return std::make_unique<CopyStep>(context, node, 1, 0, std::vector{block});
}

std::unique_ptr<Step> MakePadStep(const Context& context, const Node& node) {
  if (node.As<Pad>() == nullptr || node.inputs[2] != kNoTensor) return nullptr;
  const Tensor& result = context.graph[node.outputs[0]];
  const Shape& shape = result.shape.value();
  const Shape unpadded = context.shape(node.inputs[0]);
  const int axis = static_cast<int>(
      std::mismatch(shape.begin(), shape.end(), unpadded.begin()).first - shape.begin());
  const int rank = shape.rank();
  if (axis == rank || shape.Product(axis + 1, rank) != unpadded.Product(axis + 1, rank) ||
      (result.type.is_quantized() && !result.type.is_quantized_byte())) {
    return nullptr;
  }
  const int64_t unit = shape.Product(axis + 1, rank) * result.type.element_size();
  const int64_t before = Pad::AmountsOf(context.graph.InputsOf(node))->before[axis] * unit;
  const int64_t inside = unpadded[axis] * unit;
  const int64_t after = shape[axis] * unit - before - inside;
  std::vector<CopyStep::Block> blocks = {{kNoTensor, 0, 0, 0, before},
                                         {node.inputs[0], 0, inside, before, inside},
                                         {kNoTensor, 0, 0, before + inside, after}};
  std::erase_if(blocks, [](const CopyStep::Block& block) { return block.row_bytes == 0; });
  const auto zero =
      static_cast<std::byte>(result.type.is_quantized() ? result.type.zero_point() : 0);
  return std::make_unique<CopyStep>(context, node, shape.Product(0, axis), shape[axis] * unit,
                                    std::move(blocks), std::vector(std::max(before, after), zero));
}

}  // namespace nnferry::cpu
