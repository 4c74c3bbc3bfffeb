#pragma once

#include <optional>
#include <vector>

#include "devices/vulkan/index_maps.h"
#include "devices/vulkan/plan.h"
#include "ops/arithmetic.h"

namespace nnferry {

struct ArgReduce;
struct Binary;
struct Cast;
struct Compare;
struct Concat;
struct Conv;
struct ConvGeometry;
struct Convert;
struct Gather;
struct GatherNd;
struct LayerNorm;
struct Lookup;
struct MatMul;
struct Pad;
struct Pool;
struct Reduce;
struct Reshaping;
struct Resize;
struct Select;
struct Softmax;
struct TransposeConv;
struct Unary;

namespace vulkan {

// Turns of loops in one thread. Drivers reset a GPU that is busy for too long, and lavapipe
// silently leaves a shader's loops after 65535 turns.
inline constexpr int64_t kMostTurns = 1 << 15;

// Smaller tensors gain nothing from float16, and are often sums or coordinates that it would spoil.
inline constexpr int64_t kLeastHalvedElements = 4096;

// Collects the dispatches of a graph's nodes, in order.
class Lowering {
 public:
  Lowering(const Hardware& hardware, const Graph& graph, bool allow_fp16);

  const Hardware& hardware() const { return hardware_; }
  const Graph& graph() const { return graph_; }
  bool allows_fp16() const { return allow_fp16_; }
  const TensorType& type(TensorId id) const { return graph_[id].type; }
  Shape shape(TensorId id) const { return graph_[id].shape.value(); }

  // Checks the types and sizes of the node's tensors. The dispatches that follow are named after
  // it.
  Status Begin(const Node& node);

  // kNoBlock for kNoTensor.
  BlockId BlockOf(TensorId id);
  int FormatOf(BlockId id) const { return plan_.blocks[id].format; }
  Result<BlockId> AddBlock(int64_t elements, int format = kWordFormat);
  BlockId AddConstant(Buffer data, int format = kWordFormat);
  BlockId AddFault(std::string_view message);

  void Read(Dispatch& dispatch, int slot, BlockId block) const;
  void Write(Dispatch& dispatch, BlockId block) const;

  // Gives each item a thread.
  void Spread(Dispatch& dispatch, int64_t items) const;
  // Gives each item, of `length` elements, as many lanes of a workgroup as pays. They adjoin if
  // the item's elements do.
  void SpreadOverLanes(Dispatch& dispatch, int64_t items, int64_t length, bool adjoin) const;

  // A dispatch that reads a block through a walk. It has no output yet.
  Dispatch Walking(BlockId source, const StridedRead& read) const;

  // Adds a dispatch whose output is set.
  Status Add(Dispatch dispatch);
  // Adds one that writes all of the node's output, and can take later nodes as its epilogue.
  Status Complete(Dispatch dispatch);

  // Takes back the dispatch that writes a tensor, if only the current node reads that, and it has
  // room for the stages.
  std::optional<Dispatch> TakeWriter(TensorId id, int stages);

  Plan Finish() &&;

 private:
  static constexpr int kNoWriter = -1;

  Status CheckBytes(std::string_view what, int64_t bytes) const;
  Status CheckTensor(std::string_view what, TensorId id) const;

  const Hardware& hardware_;
  const Graph& graph_;
  bool allow_fp16_;
  const Node* node_ = nullptr;
  // A reshape's output shares the memory of its input. The rest are by the first such tensor.
  std::vector<TensorId> roots_;
  std::vector<BlockId> blocks_;
  std::vector<int> uses_;
  std::vector<int> writers_;
  std::vector<bool> crosses_;  // To or from the host.
  Plan plan_;
};

int FormatOf(DataType type);
int DomainOf(const TensorType& type);
Rounding RoundingOf(const TensorType& type, Clamp clamp = {});
inline int ZeroPointOf(const TensorType& type) {
  return type.is_quantized() ? type.zero_point() : 0;
}
// Shaders only move int64 elements, as two words.
inline int64_t WordsOf(const TensorType& type) {
  return type.data_type == DataType::kInt64 ? 2 : 1;
}
Status CheckNotInt64(std::string_view what, const TensorType& type);
// That input 0 is float32 or quantised bytes, which is all that most kernels know.
Status CheckActivations(const Lowering& lowering, const Node& node);

// For an integer product, each output channel's multiplier, and then each one's zero point.
BlockId AddChannelTable(Lowering& lowering, const Node& node, int64_t channels);

// lower_elementwise.cc
Status Lower(Lowering& lowering, const Node& node, const Unary& op);
Status Lower(Lowering& lowering, const Node& node, const Binary& op);
Status Lower(Lowering& lowering, const Node& node, const Lookup& op);
Status Lower(Lowering& lowering, const Node& node, const Convert& op);
Status Lower(Lowering& lowering, const Node& node, const Cast& op);
Status Lower(Lowering& lowering, const Node& node, const Compare& op);
Status Lower(Lowering& lowering, const Node& node, const Select& op);

// lower_movement.cc
Status Lower(Lowering& lowering, const Node& node, const Reshaping& op);
Status Lower(Lowering& lowering, const Node& node, const Walk& op);
Status Lower(Lowering& lowering, const Node& node, const Concat& op);
Status Lower(Lowering& lowering, const Node& node, const Pad& op);
Status Lower(Lowering& lowering, const Node& node, const Gather& op);
Status Lower(Lowering& lowering, const Node& node, const GatherNd& op);

// lower_products.cc
Status Lower(Lowering& lowering, const Node& node, const Conv& op);
Status Lower(Lowering& lowering, const Node& node, const TransposeConv& op);
Status Lower(Lowering& lowering, const Node& node, const MatMul& op);

// lower_windows.cc
Status LowerDepthwise(Lowering& lowering, const Node& node, const ConvGeometry& geometry,
                      Clamp clamp);
Status Lower(Lowering& lowering, const Node& node, const Pool& op);
Status Lower(Lowering& lowering, const Node& node, const Resize& op);

// lower_reductions.cc. Bit n of `axes` is set if axis n is reduced.
Status LowerFold(Lowering& lowering, const Node& node, int fold, uint32_t axes, Clamp clamp = {});
Status Lower(Lowering& lowering, const Node& node, const Reduce& op);
Status Lower(Lowering& lowering, const Node& node, const ArgReduce& op);
Status Lower(Lowering& lowering, const Node& node, const Softmax& op);
Status Lower(Lowering& lowering, const Node& node, const LayerNorm& op);
// A dispatch with an item for each run of `columns` of the block's elements.
Dispatch OverRows(const Lowering& lowering, const Shader& shader, BlockId block, int64_t elements,
                  int64_t columns, float factor = 0);

}  // namespace vulkan
}  // namespace nnferry
