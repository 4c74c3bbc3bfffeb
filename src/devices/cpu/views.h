#pragma once

#include <vector>

#include "graph/graph.h"
#include "runtime/host_program.h"

namespace nnferry::cpu {

// Decides which tensors live inside others, so that reshaping, slicing and joining copy nothing.
class Views {
 public:
  // `must_be_dense` marks the tensors whose kernels cannot follow a pitch. It need not cover the
  // data movement nodes themselves.
  Views(const Graph& graph, std::vector<bool> must_be_dense);

  // Whether `child` is already in place, `offset` bytes into `parent`.
  bool IsInside(TensorId child, TensorId parent, int64_t offset) const;

  // The distance between a tensor's pixels if it is part of a wider one, and else `dense`.
  int64_t Pitch(TensorId id, int64_t dense) const {
    return pitches_[id] != 0 ? pitches_[id] : dense;
  }

  const std::vector<View>& all() const { return views_; }

 private:
  void RequireDenseOperands(const Node& node);
  void PlanSlice(const Node& node);
  void PlanConcat(const Node& node);
  bool IsFree(TensorId id) const;
  TensorId WholeOwner(TensorId id) const;

  const Graph& graph_;
  std::vector<bool> must_be_dense_;
  std::vector<bool> is_external_;
  std::vector<bool> is_pitched_;
  std::vector<View> views_;
  std::vector<int64_t> pitches_;
};

// Where the output of a Walk begins among its input's channels, if it is a slice of them, and the
// input has more than one pixel.
std::optional<int64_t> PitchedSliceStart(const Graph& graph, const Node& node);

// The axis of a Concat, from 0.
int ConcatAxis(const Graph& graph, const Node& node);

}  // namespace nnferry::cpu
