#include <utility>

#include "ops/concat.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

void SpellOutWalks(Rewriter& rewriter, Node& node) {
  const auto* op = node.As<Strided>();
  if (op == nullptr) return;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    // The shape rule has accepted these inputs.
    const StridedRead read = op->Read(rewriter.graph().InputsOf(node), i).value();
    const auto walk = std::make_shared<Walk>(read);
    const TensorId output = node.outputs[i];
    if (read.shape == rewriter.shape(output)) {
      rewriter.Emit({walk, {node.inputs[0]}, {output}, node.label});
    } else {
      const TensorId walked =
          rewriter.Emit(walk, {node.inputs[0]}, rewriter.tensor(output).type, read.shape);
      rewriter.Emit(ReshapeNode(rewriter.graph(), walked, output, node.label));
    }
  }
  node.op = nullptr;
}

// The walk over `inner`'s input that equals `outer` over its output, if outer only reorders axes.
std::optional<StridedRead> ComposeTranspose(const StridedRead& outer, const StridedRead& inner) {
  if (outer.offset != 0) return std::nullopt;
  const Shape dense = inner.shape.Strides();
  StridedRead composed{inner.offset, outer.shape, outer.strides};
  uint32_t taken = 0;
  for (int axis = 0; axis < outer.shape.rank(); ++axis) {
    if (outer.shape[axis] == 1) continue;
    int match = 0;
    while (match < dense.rank() &&
           (dense[match] != outer.strides[axis] || inner.shape[match] != outer.shape[axis])) {
      ++match;
    }
    if (match == dense.rank() || (taken >> match & 1) != 0) return std::nullopt;
    taken |= 1U << match;
    composed.strides[axis] = inner.strides[match];
  }
  return composed;
}

void MergeWalk(Rewriter& rewriter, Node& node) {
  if (const Node* inner = rewriter.Producer<Walk>(node.inputs[0])) {
    if (const auto read = ComposeTranspose(node.As<Walk>()->read, inner->As<Walk>()->read)) {
      node.op = std::make_shared<Walk>(*read);
      node.inputs = inner->inputs;
    }
  }
  const StridedRead merged = MergeAxes(node.As<Walk>()->read);
  if (merged.offset == 0 && merged.strides == Shape{1} &&
      merged.shape[0] == rewriter.shape(node.inputs[0]).elements()) {
    rewriter.MakeReshape(node, node.inputs[0]);
  }
}

// Where inputs of a join along the last axis are all the slices of one tensor, reads that instead.
void RejoinSlices(Rewriter& rewriter, Node& node) {
  const int rank = rewriter.shape(node.outputs[0]).rank();
  const int64_t axis = node.As<Concat>()->axis;
  if (axis != -1 && axis != rank - 1) return;
  std::vector<TensorId> inputs;
  TensorId source = kNoTensor;
  int64_t covered = 0;
  size_t first = 0;
  for (const TensorId input : node.inputs) {
    inputs.push_back(input);
    const Node* slice = rewriter.Producer<Walk>(input);
    const Shape whole = slice != nullptr ? rewriter.shape(slice->inputs[0]) : Shape();
    const auto start =
        slice != nullptr ? ChannelSliceStart(slice->As<Walk>()->read, whole) : std::nullopt;
    if (start == 0) {
      source = slice->inputs[0];
      covered = 0;
      first = inputs.size() - 1;
    } else if (start != covered || slice->inputs[0] != source) {
      source = kNoTensor;
      continue;
    }
    covered += rewriter.shape(input).back();
    if (covered == whole.back()) {
      inputs.resize(first);
      inputs.push_back(std::exchange(source, kNoTensor));
    }
  }
  node.inputs = std::move(inputs);
}

void BypassNoOps(const Rewriter& rewriter, Node& node) {
  for (TensorId& input : node.inputs) {
    const Node* reshape = rewriter.Producer<Reshaping>(input);
    if (reshape == nullptr) continue;
    const TensorId source = reshape->inputs[0];
    if (rewriter.shape(source) == rewriter.shape(input) &&
        rewriter.tensor(source).type == rewriter.tensor(input).type) {
      input = source;
    }
  }
}

bool ResizesNothing(const Rewriter& rewriter, const Node& node) {
  const auto* resize = node.As<Resize>();
  // The two flags together shift the image even at an equal size.
  return resize != nullptr && !(resize->align_corners && resize->half_pixel_centers) &&
         rewriter.shape(node.inputs[0]) == rewriter.shape(node.outputs[0]);
}

void MergeMovement(Rewriter& rewriter, Node& node) {
  BypassNoOps(rewriter, node);
  if (node.As<Walk>() != nullptr) MergeWalk(rewriter, node);
  if (node.As<Concat>() != nullptr) RejoinSlices(rewriter, node);
  const bool is_no_op =
      (node.As<Concat>() != nullptr && node.inputs.size() == 1) || ResizesNothing(rewriter, node);
  if (is_no_op) rewriter.MakeReshape(node, node.inputs[0]);
  if (node.As<Reshaping>() != nullptr) {
    const Node* earlier = rewriter.Producer<Reshaping>(node.inputs[0]);
    if (earlier != nullptr) rewriter.MakeReshape(node, earlier->inputs[0]);
  }
}

}  // namespace

StridedRead MergeAxes(const StridedRead& read) {
  StridedRead merged{.offset = read.offset};
  for (int axis = 0; axis < read.shape.rank(); ++axis) {
    const int64_t size = read.shape[axis];
    const int64_t stride = read.strides[axis];
    if (size == 1) continue;
    if (merged.shape.rank() > 0 && merged.strides.back() == size * stride) {
      merged.shape.back() *= size;
      merged.strides.back() = stride;
    } else {
      merged.shape.push_back(size);
      merged.strides.push_back(stride);
    }
  }
  return merged.shape.rank() > 0 ? merged : StridedRead{read.offset, {1}, {1}};
}

std::optional<int64_t> ChannelSliceStart(const StridedRead& read, const Shape& source) {
  const int rank = source.rank();
  if (rank == 0 || read.shape.rank() != rank) return std::nullopt;
  const Shape dense = source.Strides();
  for (int axis = 0; axis < rank; ++axis) {
    if (axis < rank - 1 && read.shape[axis] != source[axis]) return std::nullopt;
    if (read.shape[axis] != 1 && read.strides[axis] != dense[axis]) return std::nullopt;
  }
  if (read.offset + read.shape.back() > source.back()) return std::nullopt;
  return read.offset;
}

void SimplifyMovement(Graph& graph) {
  Rewriter::Run(graph, &SpellOutWalks);
  Rewriter::Run(graph, &MergeMovement);
}

}  // namespace nnferry
