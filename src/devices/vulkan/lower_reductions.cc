#include <algorithm>

#include "base/integer_math.h"
#include "devices/vulkan/lowering.h"
#include "ops/layer_norm.h"
#include "ops/reduce.h"
#include "ops/softmax.h"

namespace nnferry::vulkan {
namespace {

// Each of the kept positions has a result: the fold of the reduced ones.
struct Folding {
  Dispatch Make(const Lowering& lowering, BlockId source, int64_t parts) const {
    Dispatch dispatch(kReduceShader);
    ReduceParameters own = parameters;
    own.results = AxisOf(kept.shape.elements());
    own.size = static_cast<int>(reduced.shape.elements());
    own.part_size = static_cast<int>(CeilDiv(own.size, parts));
    dispatch.SetOwn(own);
    dispatch.common.maps[0] = MapOf(kept);
    const IndexMap& map = dispatch.common.maps[1] = MapOf(reduced);
    dispatch.constants[kRankId] = map.rank;
    dispatch.constants[kKindId] = fold;
    dispatch.constants[kDomainId] = domain;
    dispatch.constants[kSplitId] = parts > 1;
    lowering.Read(dispatch, 0, source);
    lowering.SpreadOverLanes(dispatch, own.results.size * parts, own.part_size,
                             map.axes[0].stride == 1);
    return dispatch;
  }

  StridedRead kept;
  StridedRead reduced;
  int fold;
  int domain;
  ReduceParameters parameters;
};

// A few long reductions would leave most of the GPU idle, so a first dispatch reduces their parts.
int64_t PartsFor(const Hardware& hardware, int64_t results, int64_t length) {
  constexpr int64_t kLongLength = 1024;
  constexpr int64_t kShortestPart = 128;
  constexpr int64_t kLongestPart = 1 << 16;
  constexpr int64_t kLanes = 16;
  if (length < kLongLength) return 1;
  const int64_t to_fill = hardware.threads_to_fill() / (results * kLanes);
  return std::max(CeilDiv(length, kLongestPart), std::min(to_fill, length / kShortestPart));
}

Status CheckFoldable(const TensorType& type, int fold, int64_t count) {
  NNF_TRY(CheckNotInt64("input 0", type));
  const int domain = DomainOf(type);
  const bool adds = fold == kSumFold || fold == kMeanFold;
  const bool is_narrow_sum = adds && (fold == kMeanFold || type.element_size() < 4);
  if ((domain == kIntegerDomain && is_narrow_sum) ||
      (domain == kBoolDomain && fold >= kArgMaxFold)) {
    return Unsupported("input 0 is {}", type.ToString());
  }
  if (domain == kQuantizedDomain && adds && count << (8 * type.element_size()) > kMaxElements) {
    return Unsupported("a sum of {} elements of input 0 may not fit in int32", count);
  }
  return {};
}

Status LowerRows(Lowering& lowering, const Node& node, int kind, float factor,
                 std::initializer_list<BlockId> tables = {}) {
  const Shape shape = lowering.shape(node.inputs[0]);
  Dispatch dispatch = OverRows(lowering, kRowsShader, lowering.BlockOf(node.inputs[0]),
                               shape.elements(), shape.back(), factor);
  dispatch.constants[kKindId] = kind;
  dispatch.common.rounding = RoundingOf(lowering.type(node.outputs[0]));
  int slot = 1;
  for (const BlockId table : tables) lowering.Read(dispatch, slot++, table);
  return lowering.Complete(std::move(dispatch));
}

}  // namespace

Status LowerFold(Lowering& lowering, const Node& node, int fold, uint32_t axes, Clamp clamp) {
  const TensorType& input = lowering.type(node.inputs[0]);
  const TensorType& output = lowering.type(node.outputs[0]);
  const Shape shape = lowering.shape(node.inputs[0]);
  const StridedRead whole{0, shape, shape.Strides()};
  Folding folding{whole, whole, fold, DomainOf(input)};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    ((axes >> axis & 1) != 0 ? folding.kept : folding.reduced).shape[axis] = 1;
  }
  const int64_t results = folding.kept.shape.elements();
  const int64_t count = folding.reduced.shape.elements();
  NNF_TRY(CheckFoldable(input, fold, count));

  const bool finds_index = fold >= kArgMaxFold;
  const bool is_quantized = input.is_quantized() && !finds_index;
  folding.parameters = {.count = static_cast<int>(count),
                        .zero_point = ZeroPointOf(input),
                        .multiplier = MeanMultiplier(is_quantized ? input.scale() : 1,
                                                     is_quantized ? output.scale() : 1,
                                                     fold == kMeanFold ? count : 1)};
  BlockId source = lowering.BlockOf(node.inputs[0]);
  const int64_t parts = finds_index ? 1 : PartsFor(lowering.hardware(), results, count);
  if (parts > 1) {
    Dispatch first = folding.Make(lowering, source, parts);
    source = NNF_TRY(lowering.AddBlock(parts * results));
    lowering.Write(first, source);
    NNF_TRY(lowering.Add(std::move(first)));
    folding.kept = {0, {results}, {1}};
    folding.reduced = {0, {parts}, {results}};
  }
  Dispatch dispatch = folding.Make(lowering, source, 1);
  if (!finds_index) dispatch.common.rounding = RoundingOf(output, clamp);
  if (WordsOf(output) == 2) dispatch.constants[kOutputFormatId] = kInt64Format;
  return lowering.Complete(std::move(dispatch));
}

Status Lower(Lowering& lowering, const Node& node, const Reduce& op) {
  using enum Reduce::Kind;
  if (op.kind == kProduct) return Unsupported("there is no shader for {}", op.name());
  const int fold = op.kind == kSum    ? kSumFold
                   : op.kind == kMean ? kMeanFold
                   : op.kind == kMax  ? kMaxFold
                                      : kMinFold;
  return LowerFold(lowering, node, fold, NNF_TRY(Reduce::Axes(lowering.graph().InputsOf(node))));
}

Status Lower(Lowering& lowering, const Node& node, const ArgReduce& op) {
  const int axis = NNF_TRY(ArgReduce::Axis(lowering.graph().InputsOf(node)));
  return LowerFold(lowering, node, op.kind == ArgReduce::Kind::kMax ? kArgMaxFold : kArgMinFold,
                   uint32_t{1} << axis);
}

Dispatch OverRows(const Lowering& lowering, const Shader& shader, BlockId block, int64_t elements,
                  int64_t columns, float factor) {
  Dispatch dispatch(shader);
  dispatch.SetOwn(RowsParameters{static_cast<int>(columns), factor});
  const bool is_wide = columns % 4 == 0;
  dispatch.constants[kWideId] = is_wide;
  lowering.Read(dispatch, 0, block);
  lowering.SpreadOverLanes(dispatch, elements / columns, is_wide ? columns / 4 : columns, true);
  dispatch.turns *= 3;
  return dispatch;
}

Status Lower(Lowering& lowering, const Node& node, const Softmax& op) {
  NNF_TRY(CheckActivations(lowering, node));
  const TensorType& input = lowering.type(node.inputs[0]);
  if (input.is_float32()) return LowerRows(lowering, node, kSoftmaxRows, op.beta);
  const QuantizedSoftmax softmax(op.beta, input, lowering.type(node.outputs[0]));
  return LowerRows(lowering, node, kByteSoftmaxRows, 0,
                   {lowering.AddConstant(Buffer::CopyOf(softmax.exponentials()))});
}

Status Lower(Lowering& lowering, const Node& node, const LayerNorm& op) {
  return LowerRows(lowering, node, kLayerNormRows, op.epsilon,
                   {lowering.BlockOf(node.inputs[1]), lowering.BlockOf(node.inputs[2])});
}

}  // namespace nnferry::vulkan
