#include "ops/mat_mul.h"

#include "ops/operands.h"
#include "ops/product.h"

namespace nnferry {
namespace {

// An operand as a stack of matrices whose rows are multiplied along their length.
struct Matrices {
  Matrices(const Shape& shape, bool rows_are_columns)
      : batch(Part(shape, 0, shape.rank() - 2)),
        rows(shape.rank() > 1 ? shape[shape.rank() - 2] : 1),
        depth(shape.back()),
        row_step(depth) {
    if (!rows_are_columns) return;
    std::swap(rows, depth);
    std::swap(row_step, depth_step);
  }

  // The first element of the matrix that goes with the `index`-th of a broadcast batch.
  int64_t Offset(int64_t index, const Shape& output_batch) const {
    return OffsetOf(index, output_batch, BroadcastStrides(batch, output_batch)) * rows * depth;
  }

  Shape batch;
  int64_t rows;
  int64_t depth;
  int64_t row_step;
  int64_t depth_step = 1;
};

Product::Sizes SizesOf(const Matrices& b) {
  return {.activations = b.depth, .channels = b.rows, .weights = b.depth, .depth = b.depth};
}

}  // namespace

std::string_view MatMul::name() const { return "MatMul"; }

Status MatMul::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2, .optional = 1}));
  NNF_TRY(nnferry::Check(clamp));
  constexpr DataType kWord = DataType::kInt32;
  if (*inputs[0] == TensorType{kWord} && inputs[2] == nullptr && clamp == Clamp{}) {
    return CheckPlainTypes(inputs.first(2), {kWord, kWord}, outputs, {kWord});
  }
  return CheckProductTypes(inputs, *outputs[0]);
}

Result<Shapes> MatMul::InferShapes(Inputs inputs) const {
  const Shape& left = inputs[0].shape;
  const Shape& right = inputs[1].shape;
  NNF_TRY(CheckRank("the second input", right, 2, kMaxRank));
  NNF_TRY(CheckRank("the first input", left, right.rank() == 2 && !transpose_a ? 1 : 2, kMaxRank));
  const Matrices a(left, transpose_a);
  const Matrices b(right, !transpose_b);
  if (a.depth != b.depth) {
    return Invalid("{} and {} cannot be multiplied: their inner lengths are {} and {}", left, right,
                   a.depth, b.depth);
  }
  NNF_TRY(CheckProductChannels(inputs, right.rank() - (transpose_b ? 2 : 1)));
  Shape shape = NNF_TRY(Broadcast(a.batch, b.batch));
  if (left.rank() > 1) shape.push_back(a.rows);
  shape.push_back(b.rows);
  return Shapes{shape};
}

size_t MatMul::ScratchBytes(Inputs inputs) const {
  const Matrices a(inputs[0].shape, transpose_a);
  const Matrices b(inputs[1].shape, !transpose_b);
  const bool output_is_empty = a.batch.elements() * a.rows == 0 || b.batch.elements() * b.rows == 0;
  return output_is_empty ? 0 : Product::ScratchBytes(SizesOf(b));
}

Status MatMul::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const Output& output = outputs[0];
  if (output.shape.elements() == 0) return {};
  const Matrices a(inputs[0].shape, transpose_a);
  const Matrices b(inputs[1].shape, !transpose_b);
  const Shape batch = Part(output.shape, 0, output.shape.rank() - 2);
  Product product(SizesOf(b), inputs, output, clamp, scratch);
  int64_t loaded = -1;
  for (int64_t index = 0; index < batch.elements(); ++index) {
    const int64_t a_offset = a.Offset(index, batch);
    const int64_t b_offset = b.Offset(index, batch);
    if (b_offset != loaded) product.LoadFilter({b_offset, b.depth_step}, b.row_step);
    loaded = b_offset;
    for (int64_t row = 0; row < a.rows; ++row) {
      product.LoadActivations({a_offset + row * a.row_step, a.depth_step});
      product.Add(0, 0);
      product.Emit();
    }
  }
  return {};
}

}  // namespace nnferry
