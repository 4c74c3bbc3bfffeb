#pragma once

#include <optional>

#include "devices/cpu/layer.h"
#include "ops/mat_mul.h"

namespace nnferry::cpu {

// The arithmetic of a Conv or MatMul node, if the kernels have it.
std::optional<Arithmetic> ArithmeticOf(const Graph& graph, const Node& node);

// The epilogue that applies a product's own clamp and quantisation.
Epilogue EpilogueOf(const TensorType& output, Clamp clamp);

// Whether a sum of `depth` products and this bias can overflow int32 once multiplied.
bool MayOverflow(int64_t depth, int32_t bias, float multiplier);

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
  int64_t steps() const { return steps_; }
  int64_t panel_columns() const { return kernels_.panel_vectors * kernels_.vector_bytes / 4; }
  int64_t padded_columns() const { return padded_columns_; }
  double CyclesPerRow() const;

  // The panels, then each column's sum. They depend on the weights and on LayoutName alone.
  int64_t packed_bytes() const { return panel_bytes() + padded_columns_ * 4; }
  std::string LayoutName() const;
  void PackWeights(const Weights& weights, std::byte* packed) const;

  // The arrays by column, for the output channels from `first_channel` on. `bias` covers all the
  // channels, or is null. Returns whether a sum may overflow.
  int64_t column_bytes() const { return 3 * padded_columns_ * 4; }
  bool PackColumns(const std::byte* packed, const std::byte* bias, int64_t first_channel,
                   std::byte* columns) const;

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
  TensorType input_type_;
  TensorType weight_type_;
  TensorType output_type_;
  int64_t columns_;
  int64_t padded_columns_;
  int64_t segments_;
  int64_t length_;
  int64_t steps_;
  bool zero_points_differ_ = false;
};

}  // namespace nnferry::cpu
