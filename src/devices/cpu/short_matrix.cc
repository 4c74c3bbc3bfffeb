#include "devices/cpu/short_matrix.h"

#include "base/integer_math.h"
#include "ops/product.h"

namespace nnferry::cpu {

ShortMatrix::ShortMatrix(const Context& context, const Tensor& tensor, const Weights& layout,
                         int64_t columns, int64_t depth)
    : kernels_(context.kernels),
      padded_columns_(RoundUp(columns, context.lanes())),
      steps_(CeilDiv(depth, 2)) {
  const std::string name = fmt::format("shorts {}x{} {} of {}", columns, depth, layout.depth_stride,
                                       WeightsName(tensor));
  packed_ = context.weights.Get(tensor.data, name, [&] {
    Storage packed(padded_columns_ * steps_ * 4);
    std::memset(packed.data(), 0, packed.size());
    std::vector<int16_t> weights(2 * steps_);
    for (int64_t column = 0; column < columns; ++column) {
      LoadCentered({&tensor.type, {}, layout.data},
                   {column * layout.column_stride, layout.depth_stride},
                   tensor.type.zero_point(column), std::span(weights).first(depth));
      const int64_t first = column - column % panel_columns();
      int32_t* to = packed.as<int32_t>() + first * steps_ + (column - first);
      for (int64_t step = 0; step < steps_; ++step, to += WidthAt(first)) {
        std::memcpy(to, &weights[2 * step], 4);
      }
    }
    return Buffer(std::move(packed));
  });
}

void ShortMatrix::Multiply(Source input, int64_t rows, int64_t column, Interval steps,
                           Target sums) const {
  kernels_.gemm({.arithmetic = Arithmetic::kShort,
                 .extent = {rows, WidthAt(column)},
                 .input = {input.data + steps.begin * 4, input.pitch},
                 .steps = steps.size(),
                 .weights = packed_.data() + (column * steps_ + steps.begin * WidthAt(column)) * 4,
                 .output = sums});
}

}  // namespace nnferry::cpu
