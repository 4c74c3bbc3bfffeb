#pragma once

#include <memory>
#include <utility>

#include "graph/graph.h"

namespace nnferry {

// A subgraph has no variables, and takes its inputs' shapes from the operands. Shapes inside it may
// depend on those inputs' values; what cannot be checked beforehand is then checked as it runs.
using Subgraph = std::shared_ptr<const Graph>;

inline constexpr int64_t kMaxNesting = 32;
// A subgraph counts once for each use, since sharing lets a small model describe exponentially
// many.
inline constexpr int64_t kMaxNestedNodes = int64_t{1} << 20;

// An operator that runs subgraphs. Its Check validates them whole.
class ControlFlow : public Op {
 protected:
  ControlFlow(const Graph& first, const Graph& second);

  Status CheckLimits() const;

 private:
  int64_t nesting_ = 1;
  int64_t nested_nodes_ = 0;
};

// Inputs: one bool, then the inputs of either branch. Both branches give the same shapes.
struct If final : ControlFlow {
  If(Subgraph then_branch, Subgraph else_branch)
      : ControlFlow(*then_branch, *else_branch),
        then_branch(std::move(then_branch)),
        else_branch(std::move(else_branch)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Subgraph then_branch;
  Subgraph else_branch;
};

// Replaces the values, which begin as the inputs, with body(values) for as long as
// condition(values) gives one true bool. The body keeps their shapes.
struct While final : ControlFlow {
  While(Subgraph condition, Subgraph body)
      : ControlFlow(*condition, *body), condition(std::move(condition)), body(std::move(body)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Subgraph condition;
  Subgraph body;
};

}  // namespace nnferry
