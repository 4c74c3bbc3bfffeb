#include "frontends/tflite/list_updates.h"

#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/indexing.h"
#include "ops/reshape.h"
#include "ops/slice.h"
#include "passes/rewriter.h"

namespace nnferry::tflite {
namespace {

class Matcher {
 public:
  Matcher(const Graph& graph, const std::vector<Node>& nodes)
      : graph_(graph), writers_(graph.tensors.size()) {
    for (const Node& node : nodes) {
      for (const TensorId id : node.outputs) writers_[id] = &node;
    }
  }

  // The list, the item and the index, if the node joins them.
  std::optional<std::array<TensorId, 3>> Match(const Node& node) const {
    if (!IsJoin(&node, 3) || !IsOneRow(node.inputs[1])) return std::nullopt;
    const Node* front = Writer<Slice>(node.inputs[0]);
    const Node* back = Writer<Slice>(node.inputs[2]);
    if (front == nullptr || back == nullptr || front->inputs[0] != back->inputs[0] ||
        !IsAll(front->inputs[1], 0) || !IsAll(back->inputs[2], -1)) {
      return std::nullopt;
    }
    const TensorId index = FirstBefore(front->inputs[2], -1);
    const Node* next = Writer<Binary>(FirstBefore(back->inputs[1], 0));
    if (next == nullptr || next->As<Binary>()->kind != BinaryKind::kAdd ||
        next->As<Binary>()->clamp != Clamp{} || next->inputs[0] != index ||
        !IsAll(next->inputs[1], 1)) {
      return std::nullopt;
    }
    return std::array{front->inputs[0], node.inputs[1], index};
  }

 private:
  template <typename T>
  const Node* Writer(TensorId id) const {
    const Node* node = id == kNoTensor ? nullptr : writers_[id];
    return node != nullptr && node->As<T>() != nullptr ? node : nullptr;
  }

  static bool IsJoin(const Node* node, size_t count) {
    return node != nullptr && node->As<Concat>() != nullptr && node->As<Concat>()->axis == 0 &&
           node->inputs.size() == count;
  }

  // Empty unless it is a short int32 constant.
  std::span<const int32_t> Numbers(TensorId id) const {
    const Tensor& tensor = graph_[id];
    const std::span<const int32_t> numbers = tensor.data.as<int32_t>();
    return tensor.type.data_type == DataType::kInt32 && numbers.size() <= kMaxRank
               ? numbers
               : std::span<const int32_t>();
  }

  bool IsAll(TensorId id, int32_t value) const {
    const std::span<const int32_t> numbers = Numbers(id);
    return !numbers.empty() && std::ranges::count(numbers, value) == std::ssize(numbers);
  }

  bool IsOneRow(TensorId id) const {
    if (const Node* expand = Writer<ExpandDims>(id)) return IsAll(expand->inputs[1], 0);
    const Node* reshape = Writer<Reshape>(id);
    return reshape != nullptr && !Numbers(reshape->inputs[1]).empty() &&
           Numbers(reshape->inputs[1])[0] == 1;
  }

  // The x of a vector [x, rest, rest...].
  TensorId FirstBefore(TensorId vector, int32_t rest) const {
    const Node* join = Writer<Concat>(vector);
    if (!IsJoin(join, 2) || !IsAll(join->inputs[1], rest) || !IsOneRow(join->inputs[0])) {
      return kNoTensor;
    }
    return writers_[join->inputs[0]]->inputs[0];
  }

  const Graph& graph_;
  std::vector<const Node*> writers_;
};

}  // namespace

void RecogniseListUpdates(Graph& graph) {
  const std::vector<Node> nodes = std::exchange(graph.nodes, {});
  const Matcher matcher(graph, nodes);
  for (const Node& node : nodes) {
    const auto operands = matcher.Match(node);
    if (!operands) {
      graph.nodes.push_back(node);
      continue;
    }
    const auto [list, item, index] = *operands;
    const Emitter e{graph, node.label, {}, node.outputs};
    e.AddNode(std::make_shared<Alias>(), {WithRow(e, list, item, index)}, node.outputs);
  }
  RemoveDeadNodes(graph);
}

}  // namespace nnferry::tflite
