#include "devices/cpu/views.h"

#include "devices/cpu/context.h"
#include "ops/concat.h"
#include "ops/reshape.h"
#include "passes/simplify.h"

namespace nnferry::cpu {
namespace {

bool JoinsChannels(const Graph& graph, const Node& node) {
  const Shape& shape = graph[node.outputs[0]].shape.value();
  return ConcatAxis(graph, node) == shape.rank() - 1 && PixelsOf(shape) > 1;
}

// Where the output begins in the input, in bytes, if it is one unbroken piece of it.
std::optional<int64_t> UnbrokenStart(const Graph& graph, const Node& node) {
  if (node.As<Reshaping>() != nullptr) return 0;
  const StridedRead read = MergeAxes(node.As<Walk>()->read);
  if (read.strides != Shape{1}) return std::nullopt;
  return read.offset * graph[node.inputs[0]].type.element_size();
}

}  // namespace

std::optional<int64_t> PitchedSliceStart(const Graph& graph, const Node& node) {
  const auto* walk = node.As<Walk>();
  const Shape& source = graph[node.inputs[0]].shape.value();
  if (walk == nullptr || PixelsOf(source) <= 1) return std::nullopt;
  return ChannelSliceStart(walk->read, source);
}

int ConcatAxis(const Graph& graph, const Node& node) {
  return ResolveAxis(node.As<Concat>()->axis, graph[node.outputs[0]].shape->rank()).value();
}

Views::Views(const Graph& graph, std::vector<bool> must_be_dense)
    : graph_(graph),
      must_be_dense_(std::move(must_be_dense)),
      is_external_(graph.tensors.size()),
      is_pitched_(graph.tensors.size()),
      views_(graph.tensors.size()),
      pitches_(graph.tensors.size()) {
  for (const TensorId id : graph.inputs) is_external_[id] = true;
  for (const TensorId id : graph.outputs) is_external_[id] = true;
  for (const Node& node : graph.nodes) RequireDenseOperands(node);
  for (const Node& node : graph.nodes) {
    if (node.As<Reshaping>() != nullptr || node.As<Walk>() != nullptr) PlanSlice(node);
    if (node.As<Concat>() != nullptr) PlanConcat(node);
  }

  std::vector<TensorId> path;
  for (TensorId id = 0; id < std::ssize(views_); ++id) {
    TensorId at = id;
    for (; is_pitched_[at] && pitches_[at] == 0; at = views_[at].parent) path.push_back(at);
    for (; !path.empty(); path.pop_back()) pitches_[path.back()] = Pitch(at, PixelBytes(graph[at]));
  }
}

void Views::RequireDenseOperands(const Node& node) {
  const bool needs_dense = node.As<Reshaping>() != nullptr ||
                           (node.As<Walk>() != nullptr && !PitchedSliceStart(graph_, node)) ||
                           (node.As<Concat>() != nullptr && !JoinsChannels(graph_, node));
  if (!needs_dense) return;
  for (const TensorId id : node.inputs) {
    if (id != kNoTensor) must_be_dense_[id] = true;
  }
  must_be_dense_[node.outputs[0]] = true;
}

bool Views::IsFree(TensorId id) const {
  return views_[id].parent == kNoTensor && !is_external_[id] && !graph_[id].is_constant();
}

// The last of the tensors that are `id` under other shapes.
TensorId Views::WholeOwner(TensorId id) const {
  while (views_[id].parent != kNoTensor && !is_pitched_[id] &&
         graph_[views_[id].parent].byte_size() == graph_[id].byte_size()) {
    id = views_[id].parent;
  }
  return id;
}

bool Views::IsInside(TensorId child, TensorId parent, int64_t offset) const {
  const TensorId owner = WholeOwner(child);
  if (offset == 0 && owner == WholeOwner(parent)) return true;
  const auto lies_there = [&](TensorId id) {
    return views_[id].parent == parent && views_[id].offset == offset;
  };
  return lies_there(child) || lies_there(owner);
}

void Views::PlanSlice(const Node& node) {
  const TensorId source = node.inputs[0];
  const TensorId result = node.outputs[0];
  if (const auto channel = PitchedSliceStart(graph_, node)) {
    if (!IsFree(result) || must_be_dense_[result]) return;
    views_[result] = {source, *channel * graph_[source].type.element_size()};
    is_pitched_[result] = true;
  } else if (const auto offset = UnbrokenStart(graph_, node)) {
    const TensorId owner = WholeOwner(source);
    if (IsFree(result)) {
      views_[result] = {source, *offset};
    } else if (IsFree(owner) && graph_[owner].byte_size() == graph_[result].byte_size()) {
      views_[owner] = {result, 0};
    }
  }
}

void Views::PlanConcat(const Node& node) {
  const TensorId result = node.outputs[0];
  const int axis = ConcatAxis(graph_, node);
  const int64_t outer = graph_[result].shape->Product(0, axis);
  const bool pitched = JoinsChannels(graph_, node);
  if (outer > 1 && !pitched) return;
  int64_t offset = 0;
  for (const TensorId input : node.inputs) {
    const TensorId owner = pitched ? input : WholeOwner(input);
    if (IsFree(owner) && !(pitched && must_be_dense_[owner])) {
      views_[owner] = {result, offset};
      is_pitched_[owner] = pitched;
    }
    offset += graph_[input].byte_size() / outer;
  }
}

}  // namespace nnferry::cpu
