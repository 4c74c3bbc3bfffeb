#pragma once

#include <memory>
#include <utility>

#include "graph/graph.h"

namespace nnferry {

// Check validates a subgraph whole. A subgraph has no variables, and takes its inputs' shapes from
// the operands. No shape inside it may depend on the values of those inputs.
using Subgraph = std::shared_ptr<const Graph>;

// Inputs: one bool, then the inputs of either branch. Both branches give the same shapes.
struct If final : Op {
  If(Subgraph then_branch, Subgraph else_branch)
      : then_branch(std::move(then_branch)), else_branch(std::move(else_branch)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Subgraph then_branch;
  Subgraph else_branch;
};

// Replaces the values, which begin as the inputs, with body(values) for as long as
// condition(values) gives one true bool. The body keeps their shapes.
struct While final : Op {
  While(Subgraph condition, Subgraph body)
      : condition(std::move(condition)), body(std::move(body)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Subgraph condition;
  Subgraph body;
};

}  // namespace nnferry
