#pragma once

#include <optional>
#include <span>
#include <vector>

#include "frontends/tflite/host_source.h"
#include "frontends/tflite/lowering.h"
#include "runtime/dataflow.h"
#include "runtime/options.h"

namespace nnferry::tflite {

// A graph, and the host's tensors that are its inputs and outputs.
struct Partition {
  Graph graph;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  // Stateful tensors among the inputs, whose new values are the graph's last outputs.
  std::vector<int32_t> states;
};

// Lowers the host's subgraph once, decides which nodes the delegate takes, and cuts out the
// partitions that the host then makes of them.
//
// A tensor is "fixed" if it follows from constants alone, as float16 weights do. Each partition
// computes for itself the fixed tensors that it reads, wherever the host has put their nodes.
class Claims {
 public:
  explicit Claims(HostSource& source) : source_(source), lowering_(source) {}

  // The nodes to take. With require_full_delegation, a node that cannot be taken is an error,
  // unless it is control flow or uses a resource variable.
  Result<std::vector<int32_t>> Choose(const Options& options);

  // The partition between these tensors of the host's.
  Result<Partition> Cut(std::span<const int32_t> inputs, std::span<const int32_t> outputs);

 private:
  struct Candidate {
    int32_t index;
    SourceOperator op;
    bool taken;
    bool fixed;
  };
  static constexpr size_t kNoNode = SIZE_MAX;

  Status Lower(Candidate& candidate);
  Status CheckOwnsState(const Candidate& candidate);
  void AddStreams(std::span<const size_t> nodes, Boundary& boundary) const;
  void LeaveSharedConstantsToHost(std::vector<Candidate>& candidates) const;
  Status KeepWithinLimits(std::vector<Candidate>& candidates, const Options& options);
  double ValueOf(const TfLiteDelegateParams& partition);
  static std::vector<int32_t> Taken(const std::vector<Candidate>& candidates);
  bool IsFixed(TensorId id) const;
  // The nodes that lead from `inputs` to `outputs`, in order.
  std::vector<size_t> NodesBetween(std::span<const TensorId> inputs,
                                   std::vector<TensorId> outputs) const;

  HostSource& source_;
  Lowering lowering_;
  std::vector<size_t> writers_;  // By TensorId: the index of its node.
  std::vector<bool> fixed_;      // By TensorId.
  std::vector<int> readers_;     // By the host's index: how many nodes read it.
  std::vector<bool> returned_;   // By the host's index: whether the host's caller reads it.
};

}  // namespace nnferry::tflite
