#pragma once

#include <functional>

#include "ops/emitter.h"

namespace nnferry {

// An operator that is spelled out in others once its inputs' shapes are known. Specialising does
// that, so devices never see one, and it runs on whatever kernels they have for its parts. Its
// operands' types are checked then too.
class Composite final : public Op {
 public:
  // Writes each output. The inputs have shapes, and those in `parameters` are constants. No shape
  // in what it emits may depend on the values of the others.
  using Expansion = std::function<Status(Emitter&)>;

  // A shape rule is not told its outputs' types, and the expansion needs them.
  Composite(Expansion expansion, std::vector<TensorType> output_types,
            std::vector<size_t> parameters = {})
      : expansion_(std::move(expansion)),
        output_types_(std::move(output_types)),
        parameters_(std::move(parameters)) {}

  // Appends to the graph the validated nodes that `node`, which holds this operator, stands for.
  Status Expand(Graph& graph, const Node& node) const;

  std::string_view name() const override { return "Composite"; }
  Status Check(Types inputs, Types outputs) const override;
  bool ShapeNeedsValueOf(size_t input) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

 private:
  // The expansion as a graph of its own, whose inputs are the operands that are no parameters.
  Result<Graph> Isolate(Inputs inputs) const;

  Expansion expansion_;
  std::vector<TensorType> output_types_;
  std::vector<size_t> parameters_;
};

// Adds a Composite with one output, which is the tensor that `expansion` returns.
TensorId Defer(const Emitter& emitter, const std::vector<TensorId>& operands,
               const TensorType& result_type, std::function<Result<TensorId>(Emitter&)> expansion,
               std::vector<size_t> parameters = {});

}  // namespace nnferry
