#include "devices/cpu/mat_mul_step.h"

#include <algorithm>

#include "base/integer_math.h"
#include "base/thread_pool.h"
#include "devices/cpu/product.h"
#include "ops/mat_mul.h"

namespace nnferry::cpu {
namespace {

Shape BatchOf(const Shape& shape) {
  Shape batch;
  for (int axis = 0; axis < shape.rank() - 2; ++axis) batch.push_back(shape[axis]);
  return batch;
}

// Each task packs one matrix of the second operand, and multiplies a band of rows by it.
class MatMulStep final : public Step {
 public:
  MatMulStep(const Context& context, const Node& node)
      : kernels_(context.kernels),
        node_(node),
        depth_(context.shape(node.inputs[0]).back()),
        columns_(context.shape(node.outputs[0]).back()),
        element_bytes_(context.type(node.inputs[0]).element_size()),
        product_(context, node, columns_, 1, depth_),
        epilogue_(EpilogueOf(context.type(node.outputs[0]), node.As<MatMul>()->clamp)) {
    operations = {{context.graph, node, "pack, product"}};
    tensors = node.inputs;
    tensors.push_back(node.outputs[0]);
    const Shape result = context.shape(node.outputs[0]);
    const Shape b_batch = BatchOf(context.shape(node.inputs[1]));
    // With one matrix on the right, the whole batch is one tall product.
    if (b_batch.elements() > 1) {
      batch_ = BatchOf(result);
      a_strides_ = BroadcastStrides(BatchOf(context.shape(node.inputs[0])), batch_);
      b_strides_ = BroadcastStrides(b_batch, batch_);
    }
    rows_ = PixelsOf(result) / batch_.elements();
    workers = context.ThreadsFor(product_.CyclesPerRow() * static_cast<double>(PixelsOf(result)));
    parts_ = std::min(rows_, CeilDiv(workers, batch_.elements()));
    const int64_t row_bytes = product_.steps() * 4;
    band_rows_ = std::min(rows_, RoundUp(CeilDiv(context.l2_bytes / 4, row_bytes), 24));
    scratch_bytes =
        product_.packed_bytes() + product_.column_bytes() + band_rows_ * (4 + row_bytes);
  }

  Status Run(const Frame& frame) const override {
    ParallelFor(workers, batch_.elements() * parts_, [&](int64_t task, int worker) {
      const int64_t part = task % parts_;
      RunPart(frame, task / parts_, {rows_ * part / parts_, rows_ * (part + 1) / parts_},
              frame.Scratch(worker));
    });
    return {};
  }

 private:
  void RunPart(const Frame& frame, int64_t matrix, Interval rows, std::byte* packed) const {
    std::byte* columns = packed + product_.packed_bytes();
    auto* terms = reinterpret_cast<int32_t*>(columns + product_.column_bytes());
    const int64_t a_pitch = depth_ * element_bytes_;
    const std::byte* b =
        frame.Data(node_.inputs[1]) + OffsetOf(matrix, batch_, b_strides_) * columns_ * a_pitch;
    product_.PackWeights(transposed_ ? Weights{b, depth_, 1} : Weights{b, 1, columns_}, packed);

    GemmArgs args{.epilogue = epilogue_};
    const std::byte* bias = frame.Data(node_.inputs[2]);
    args.epilogue.rounding =
        ChooseRounding(product_.types(), epilogue_.output, depth_, columns_, bias);
    product_.PackColumns(packed, bias, 0, args.epilogue.rounding, columns);
    product_.Describe(packed, columns, {0, columns_}, args);
    const Pixels a{
        frame.Data(node_.inputs[0]) + OffsetOf(matrix, batch_, a_strides_) * rows_ * a_pitch,
        a_pitch};
    const Pixels result{frame.Data(node_.outputs[0]), columns_ * element_bytes_, -matrix * rows_};
    for (int64_t row = rows.begin; row < rows.end; row += band_rows_) {
      args.extent.rows = std::min(band_rows_, rows.end - row);
      args.input = a.From(row);
      args.output = result.To(row);
      if (a_pitch % 4 != 0) {
        // The last step of a row reads past its end.
        const Target padded{reinterpret_cast<std::byte*>(terms + band_rows_), product_.steps() * 4};
        kernels_.copy(args.input, nullptr, padded, {args.extent.rows, a_pitch});
        args.input = {padded.data, padded.pitch};
      }
      product_.AddRowTerms(args, terms);
      kernels_.gemm(args);
    }
  }

  const Kernels& kernels_;
  Node node_;
  bool transposed_ = node_.As<MatMul>()->transpose_b;
  int64_t depth_;
  int64_t columns_;
  int64_t element_bytes_;
  Product product_;
  Epilogue epilogue_;
  Shape batch_;
  // In matrices.
  Shape a_strides_;
  Shape b_strides_;
  int64_t rows_;
  int64_t parts_;
  int64_t band_rows_;
};

}  // namespace

std::unique_ptr<Step> MakeMatMulStep(const Context& context, const Node& node) {
  if (node.As<MatMul>() == nullptr || node.As<MatMul>()->transpose_a) return nullptr;
  const std::optional<Arithmetic> arithmetic = ArithmeticOf(context.graph, node);
  if (!arithmetic || arithmetic == Arithmetic::kDynamicRange) return nullptr;
  return std::make_unique<MatMulStep>(context, node);
}

}  // namespace nnferry::cpu
