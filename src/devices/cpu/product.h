#pragma once

#include <optional>

#include "devices/cpu/layer.h"
#include "ops/mat_mul.h"

namespace nnferry::cpu {

// The arithmetic of a Conv or MatMul node, if the kernels have it.
std::optional<Arithmetic> ArithmeticOf(const Graph& graph, const Node& node);

// The epilogue that applies a product's own clamp and quantisation.
Epilogue EpilogueOf(const TensorType& output, Clamp clamp);

// Of a Conv or MatMul node.
struct ProductTypes {
  ProductTypes(const Context& context, const Node& node)
      : input(context.type(node.inputs[0])),
        weights(context.type(node.inputs[1])),
        output(context.type(node.outputs[0])) {}

  float Multiplier(int64_t channel) const {
    return ProductMultiplier(input.scale(), weights.scale(channel), output.scale());
  }

  TensorType input;
  TensorType weights;
  TensorType output;
};

// The bytes of a node's constant bias, or null.
const std::byte* BiasOf(const Context& context, const Node& node);

// The quickest that suits every channel, for sums of `depth` products. `bias` covers all the
// channels, or is null.
Rounding ChooseRounding(const ProductTypes& types, const ByteOutput& output, int64_t depth,
                        int64_t channels, const std::byte* bias);
inline int32_t BiasFor(Rounding rounding) {
  return rounding == Rounding::kRectified ? kRectifiedBias : 0;
}

// Adds the node that reads `layer`'s output to its epilogue, if it is one that an epilogue holds.
bool AbsorbIntoEpilogue(const Context& context, const Node& node, bool allow_residual, Layer& layer,
                        Epilogue& epilogue);

// A matrix of weights as the model has it. Strides count elements.
struct Weights {
  const std::byte* data;
  int64_t column_stride;
  int64_t depth_stride;
};

// The second operand of a MatMul, if it is one constant matrix and the bias is constant too.
std::optional<Weights> MatrixOf(const Context& context, const Node& node, const MatMul& op);

// Lays out the right-hand side of a matrix product as GemmArgs describes. Packing allocates
// nothing, so it serves operands that are computed at run time too.
class Product {
 public:
  // Each of `columns` has `segments` segments of `length` weights.
  Product(const Context& context, const Node& node, int64_t columns, int64_t segments,
          int64_t length);

  Arithmetic arithmetic() const { return arithmetic_; }
  const ProductTypes& types() const { return types_; }
  int64_t depth() const { return segments_ * length_; }
  int64_t steps() const { return steps_; }
  int64_t panel_columns() const { return kernels_.panel_vectors * kernels_.vector_bytes / 4; }
  int64_t padded_columns() const { return padded_columns_; }
  double CyclesPerRow() const;

  // The panels, then each column's sum. They depend on the weights and on LayoutName alone.
  int64_t packed_bytes() const { return panel_bytes() + padded_columns_ * 4; }
  std::string LayoutName() const;
  void PackWeights(const Weights& weights, std::byte* packed) const;

  // The arrays by column, for the output channels from `first_channel` on. `bias` covers all the
  // channels, or is null.
  int64_t column_bytes() const { return 3 * padded_columns_ * 4; }
  void PackColumns(const std::byte* packed, const std::byte* bias, int64_t first_channel,
                   Rounding rounding, std::byte* columns) const;

  // Fills in all that concerns the weights, for a range of columns that begins on a panel.
  void Describe(const std::byte* packed, const std::byte* columns, Interval range,
                GemmArgs& args) const;

  // Sets the row terms that weights with zero points need. `terms` has room for the rows.
  void AddRowTerms(GemmArgs& args, int32_t* terms) const;

 private:
  int64_t panel_bytes() const { return segments_ * steps_ * padded_columns_ * 4; }
  // As it is once the weights are signed.
  int32_t WeightZeroPoint(int64_t channel) const;
  void PackPanel(const Weights& weights, int64_t columns, std::byte* panel, int64_t pitch) const;
  void FinishBytePanel(int64_t columns, std::byte* panel, int64_t pitch, int32_t* sums) const;

  const Kernels& kernels_;
  Arithmetic arithmetic_;
  ProductTypes types_;
  int64_t columns_;
  int64_t padded_columns_;
  int64_t segments_;
  int64_t length_;
  int64_t steps_;
  bool zero_points_differ_ = false;
};

}  // namespace nnferry::cpu
