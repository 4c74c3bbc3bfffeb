#include "devices/vulkan/lowering.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/integer_math.h"
#include "ops/concat.h"
#include "ops/operands.h"
#include "ops/reshape.h"
#include "passes/rewriter.h"

namespace nnferry::vulkan {
namespace {

// A multiple of every vendor's subgroup, which the least of them allows.
constexpr int kThreads = 128;

int64_t BytesOf(int format) {
  return format == kWordFormat ? 4 : format == kUint8Format || format == kInt8Format ? 1 : 2;
}

int64_t PowerOfTwoBelow(int64_t value) {
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(value, 1)));
}

}  // namespace

Lowering::Lowering(const Hardware& hardware, const Graph& graph, bool allow_fp16)
    : hardware_(hardware),
      graph_(graph),
      allow_fp16_(allow_fp16),
      roots_(graph.tensors.size()),
      blocks_(roots_.size(), kNoBlock),
      uses_(CountUses(graph)),
      writers_(roots_.size(), kNoWriter),
      crosses_(roots_.size()) {
  std::iota(roots_.begin(), roots_.end(), 0);
  for (const Node& node : graph.nodes) {
    if (node.As<Reshaping>() == nullptr || graph[node.inputs[0]].is_constant()) continue;
    const TensorId root = roots_[node.outputs[0]] = roots_[node.inputs[0]];
    uses_[root] += uses_[node.outputs[0]] - 1;
  }
  for (const TensorId id : graph.inputs) crosses_[id] = true;
  for (const TensorId id : graph.outputs) crosses_[roots_[id]] = true;
}

Status Lowering::CheckBytes(std::string_view what, int64_t bytes) const {
  if (bytes <= hardware_.most_tensor_bytes) return {};
  return Unsupported("{} has {} bytes, and the GPU's limit is {}", what, bytes,
                     hardware_.most_tensor_bytes);
}

Status Lowering::CheckTensor(std::string_view what, TensorId id) const {
  if (type(id).data_type > DataType::kUint16) {
    return Unsupported("{} is {}", what, type(id).ToString());
  }
  return CheckBytes(what, graph_[id].byte_size());
}

Status Lowering::Begin(const Node& node) {
  node_ = &node;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoTensor) continue;
    NNF_TRY(CheckTensor(fmt::format("input {}", i), node.inputs[i]));
    const bool may_be_empty = node.As<Concat>() != nullptr || node.As<Reshaping>() != nullptr ||
                              (i > 0 && node.op->ShapeNeedsValueOf(i));
    if (graph_[node.inputs[i]].byte_size() == 0 && !may_be_empty)
      return Unsupported("input {} is empty", i);
  }
  for (const TensorId id : node.outputs) NNF_TRY(CheckTensor("the output", id));
  return {};
}

BlockId Lowering::BlockOf(TensorId id) {
  if (id == kNoTensor) return kNoBlock;
  const TensorId root = roots_[id];
  if (blocks_[root] != kNoBlock) return blocks_[root];
  const Tensor& tensor = graph_[root];
  Block block{tensor.byte_size(), vulkan::FormatOf(tensor.type.data_type), tensor.data};
  if (allow_fp16_ && tensor.type.is_float32() && !tensor.is_constant() && !crosses_[root] &&
      shape(root).elements() >= kLeastHalvedElements) {
    block = {block.bytes / 2, kSaturatedHalfFormat};
  }
  plan_.blocks.push_back(std::move(block));
  return blocks_[root] = static_cast<BlockId>(plan_.blocks.size() - 1);
}

Result<BlockId> Lowering::AddBlock(int64_t elements, int format) {
  NNF_TRY(CheckBytes("its working memory", elements * BytesOf(format)));
  plan_.blocks.push_back({elements * BytesOf(format), format});
  return static_cast<BlockId>(plan_.blocks.size() - 1);
}

BlockId Lowering::AddConstant(Buffer data, int format) {
  const auto bytes = static_cast<int64_t>(data.size());
  plan_.blocks.push_back({bytes, format, std::move(data)});
  return static_cast<BlockId>(plan_.blocks.size() - 1);
}

BlockId Lowering::AddFault(std::string_view message) {
  plan_.faults.push_back({AddBlock(1).value(), fmt::format("{}: {}", node_->label, message)});
  return plan_.faults.back().block;
}

void Lowering::Read(Dispatch& dispatch, int slot, BlockId block) const {
  dispatch.inputs[slot] = block;
  if (block != kNoBlock) dispatch.constants[kFormatIds + slot] = FormatOf(block);
}

void Lowering::Write(Dispatch& dispatch, BlockId block) const {
  dispatch.output = block;
  dispatch.constants[kOutputFormatId] = FormatOf(block);
}

void Lowering::Spread(Dispatch& dispatch, int64_t items) const {
  dispatch.constants[kThreadsId] = kThreads;
  dispatch.common.items = static_cast<int>(items);
  dispatch.workgroups = CeilDiv(items, kThreads);
}

void Lowering::SpreadOverLanes(Dispatch& dispatch, int64_t items, int64_t length,
                               bool adjoin) const {
  // Whichever way the elements adjoin, this many threads read a whole line of the cache.
  constexpr int64_t kRun = 8;
  int64_t lanes = PowerOfTwoBelow(hardware_.threads_to_fill() / items);
  lanes = adjoin ? std::max(lanes, std::min(PowerOfTwoBelow(length / kRun), 4 * kRun))
                 : std::min(lanes, kThreads / PowerOfTwoBelow(std::min(items, kRun)));
  lanes = std::min({lanes, PowerOfTwoBelow(length / 2), int64_t{kThreads}});
  constexpr int64_t kLongLoop = 1024;
  while (lanes < kThreads && length > lanes * kLongLoop) lanes *= 2;
  Spread(dispatch, items);
  dispatch.constants[kLanesId] = static_cast<int>(lanes);
  dispatch.constants[kLanesAdjoinId] = adjoin || lanes == 1;
  dispatch.workgroups = CeilDiv(items, kThreads / lanes);
  dispatch.turns = CeilDiv(length, lanes);
}

Dispatch Lowering::Walking(BlockId source, const StridedRead& read) const {
  Dispatch dispatch(kMapShader);
  const IndexMap& map = dispatch.common.maps[0] = MapOf(read);
  dispatch.constants[kRankId] = map.rank;
  dispatch.constants[kAccessId] = AccessOf(map);
  dispatch.constants[kWideId] = true;
  dispatch.common.elements = static_cast<int>(read.shape.elements());
  Read(dispatch, 0, source);
  Spread(dispatch, CeilDiv(read.shape.elements(), 4));
  return dispatch;
}

Status Lowering::Add(Dispatch dispatch) {
  if (dispatch.turns > kMostTurns) {
    return Unsupported("one thread would loop {} times, and the limit is {}", dispatch.turns,
                       kMostTurns);
  }
  if (dispatch.workgroups > kMaxElements / 2) {
    return Unsupported("it would take {} workgroups", dispatch.workgroups);
  }
  if (dispatch.operation.label.empty()) {
    dispatch.operation = Operation(graph_, *node_, std::string(dispatch.shader->name));
    // A product's work belongs to the dispatch that multiplies.
    if (dispatch.compute_seconds == 0 && dispatch.operation.work.multiply_adds > 0) {
      dispatch.operation.work = {};
    }
  }
  plan_.dispatches.push_back(std::move(dispatch));
  return {};
}

Status Lowering::Complete(Dispatch dispatch) {
  const TensorId output = node_->outputs[0];
  const bool writes_int64 = dispatch.constants[kOutputFormatId] == kInt64Format;
  Write(dispatch, BlockOf(output));
  if (writes_int64) dispatch.constants[kOutputFormatId] = kInt64Format;
  dispatch.common.elements = static_cast<int>(shape(output).elements() * WordsOf(type(output)));
  writers_[output] = static_cast<int>(plan_.dispatches.size());
  return Add(std::move(dispatch));
}

std::optional<Dispatch> Lowering::TakeWriter(TensorId id, int stages) {
  const TensorId root = roots_[id];
  if (uses_[root] != 1 || writers_[root] == kNoWriter) return std::nullopt;
  Dispatch& writer = plan_.dispatches[writers_[root]];
  if (writer.stages + stages > kStages) return std::nullopt;
  return std::exchange(writer, Dispatch(*writer.shader));
}

Plan Lowering::Finish() && {
  std::erase_if(plan_.dispatches, [](const Dispatch& each) { return each.output == kNoBlock; });
  for (const TensorId id : graph_.inputs) plan_.inputs.push_back(BlockOf(id));
  for (const TensorId id : graph_.outputs) plan_.outputs.push_back(BlockOf(id));
  return std::move(plan_);
}

int FormatOf(DataType type) {
  switch (type) {
    case DataType::kFloat16:
      return kHalfFormat;
    case DataType::kInt8:
      return kInt8Format;
    case DataType::kUint8:
    case DataType::kBool:
      return kUint8Format;
    case DataType::kInt16:
      return kInt16Format;
    case DataType::kUint16:
      return kUint16Format;
    default:
      return kWordFormat;
  }
}

int DomainOf(const TensorType& type) {
  if (type.is_float32()) return kFloatDomain;
  if (type.data_type == DataType::kFloat16) return kHalfDomain;
  if (type.data_type == DataType::kBool) return kBoolDomain;
  return type.is_quantized() ? kQuantizedDomain : kIntegerDomain;
}

Rounding RoundingOf(const TensorType& type, Clamp clamp) {
  if (DomainOf(type) != kQuantizedDomain) return {1, clamp.min, clamp.max, 0};
  const Quantizer quantizer(type, clamp);
  return {quantizer.inverse_scale, static_cast<float>(quantizer.min - quantizer.zero_point),
          static_cast<float>(quantizer.max - quantizer.zero_point), quantizer.zero_point};
}

Status CheckNotInt64(std::string_view what, const TensorType& type) {
  if (type.data_type != DataType::kInt64) return {};
  return Unsupported("{} is int64, which shaders only move", what);
}

Status CheckActivations(const Lowering& lowering, const Node& node) {
  return CheckType("input 0", lowering.type(node.inputs[0]),
                   types::kFloat32 | types::kQuantizedByte);
}

BlockId AddChannelTable(Lowering& lowering, const Node& node, int64_t channels) {
  const TensorType& input = lowering.type(node.inputs[0]);
  const TensorType& filter = lowering.type(node.inputs[1]);
  if (!filter.is_quantized()) return kNoBlock;
  std::vector<int32_t> table(2 * channels);
  for (int64_t i = 0; i < channels; ++i) {
    table[i] = std::bit_cast<int32_t>(
        input.is_float32() ? filter.scale(i)
                           : ProductMultiplier(input.scale(), filter.scale(i),
                                               lowering.type(node.outputs[0]).scale()));
    table[channels + i] = filter.zero_point(i);
  }
  return lowering.AddConstant(Buffer::CopyOf(table));
}

}  // namespace nnferry::vulkan
