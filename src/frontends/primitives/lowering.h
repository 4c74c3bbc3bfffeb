#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontends/primitives/builder.h"

namespace nnferry::primitives {

// One node of a model. Its indices count the model's tensors.
struct Primitive {
  std::string label;
  Lower lower;
  nnrt::Parameters parameters;
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> outputs;
};

// Turns a model into a graph. What the model holds in float16 is computed in float32.
class Lowering {
 public:
  // A tensor's shape is the declared one, if any. An error counts only if its tensor is used.
  explicit Lowering(std::vector<Result<Tensor>> tensors)
      : declared_(std::move(tensors)), ids_(declared_.size(), kNoTensor) {}

  // After an error, other primitives can still be added.
  Status Add(const Primitive& primitive);

  // The nodes are in the order of their primitives, and the graph's structure is not validated.
  Result<Graph> Finish(std::span<const uint32_t> inputs, std::span<const uint32_t> outputs) &&;

 private:
  Result<TensorId> Import(uint32_t index);
  Status Translate(const Primitive& primitive);

  std::vector<Result<Tensor>> declared_;
  std::vector<TensorId> ids_;
  Graph graph_;
  std::vector<Node> widenings_;  // Of constants and inputs. They go before all other nodes.
};

// For a model's tensor, where a length of -1 is not known.
Result<Tensor> Declare(std::string name, TensorType type, std::span<const int32_t> dims,
                       Buffer data);

}  // namespace nnferry::primitives
