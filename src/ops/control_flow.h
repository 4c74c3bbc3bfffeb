#pragma once

#include <memory>
#include <utility>

#include "ops/interpret.h"

namespace nnferry {

// A subgraph has no variables, and takes its inputs' shapes from the operands. Shapes inside it may
// depend on those inputs' values; what cannot be checked beforehand is then checked as it runs.
using Subgraph = std::shared_ptr<const Graph>;

// An operator that runs subgraphs. Its Check validates them whole.
class ControlFlow : public Op {
 public:
  bool ShapeNeedsValueOf(size_t /*input*/) const final { return is_dynamic_; }
  Result<Shapes> InferShapes(Inputs inputs) const final;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const final;

 protected:
  // A dynamic one may give outputs of any shape. It has to run for their shapes to be known.
  ControlFlow(const Graph& first, const Graph& second, bool is_dynamic);

  virtual Result<Shapes> FixedShapes(Inputs inputs) const = 0;
  virtual Result<std::vector<Value>> Run(Inputs inputs) const = 0;

  Status CheckLimits() const;

 private:
  bool is_dynamic_;
  int64_t nesting_ = 1;
  int64_t nested_nodes_ = 0;
};

// Inputs: one bool, then the inputs of either branch. Unless it is dynamic, both give the same
// shapes.
struct If final : ControlFlow {
  If(Subgraph then_branch, Subgraph else_branch, bool is_dynamic = false)
      : ControlFlow(*then_branch, *else_branch, is_dynamic),
        then_branch(std::move(then_branch)),
        else_branch(std::move(else_branch)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> FixedShapes(Inputs inputs) const override;
  Result<std::vector<Value>> Run(Inputs inputs) const override;

  Subgraph then_branch;
  Subgraph else_branch;
  // The outputs' shapes, if the model states them. Then only the branch that is taken must work.
  std::optional<Shapes> declared;
};

// Replaces the values, which begin as the inputs, with body(values) for as long as
// condition(values) gives one true bool. Unless it is dynamic, the body keeps their shapes. It
// obeys the thread's TimeLimits.
struct While final : ControlFlow {
  While(Subgraph condition, Subgraph body, bool is_dynamic = false)
      : ControlFlow(*condition, *body, is_dynamic),
        condition(std::move(condition)),
        body(std::move(body)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> FixedShapes(Inputs inputs) const override;
  Result<std::vector<Value>> Run(Inputs inputs) const override;

  Subgraph condition;
  Subgraph body;
};

}  // namespace nnferry
