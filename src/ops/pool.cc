#include "ops/pool.h"

#include "ops/operands.h"
#include "ops/reduction.h"

namespace nnferry {
namespace {

Result<Sweep> ResolveInsideImage(const WindowAxis& axis, int64_t input, int64_t taps) {
  const Sweep sweep = NNF_TRY(Resolve(axis, input, taps));
  if (input > 0 && (sweep.pad_before >= taps || sweep.Source(sweep.output - 1, 0) >= input)) {
    return Invalid("with padding of {} and {}, a window of {} holds no pixel", axis.pad_before,
                   axis.pad_after, taps);
  }
  return sweep;
}

}  // namespace

std::string_view Pool::name() const { return kind == Kind::kMax ? "MaxPool" : "AveragePool"; }

Status Pool::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckSize("the window's height", height, 1));
  NNF_TRY(CheckSize("the window's width", width, 1));
  NNF_TRY(CheckUndilated(window));
  NNF_TRY(nnferry::Check(clamp));
  NNF_TRY(CheckType("the image", *inputs[0], types::kFloat32 | types::kQuantized));
  if (kind == Kind::kMax) NNF_TRY(CheckCopy("the output", *outputs[0], *inputs[0]));
  return CheckType("the output", *outputs[0],
                   inputs[0]->is_float32() ? types::kFloat32 : types::kQuantized);
}

Result<Shapes> Pool::InferShapes(Inputs inputs) const {
  const Shape& image = inputs[0].shape;
  NNF_TRY(CheckRank("the image", image, 4));
  const Sweep y = NNF_TRY(ResolveInsideImage(window.y, image[1], height));
  const Sweep x = NNF_TRY(ResolveInsideImage(window.x, image[2], width));
  return Shapes{{image[0], y.output, x.output, image[3]}};
}

Status Pool::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  if (outputs[0].shape.elements() == 0) return {};
  const Shape& image = inputs[0].shape;
  const Sweep y = NNF_TRY(Resolve(window.y, image[1], height));
  const Sweep x = NNF_TRY(Resolve(window.x, image[2], width));
  const Shape strides = image.Strides();
  const Reduce::Kind reduction = kind == Kind::kMax ? Reduce::Kind::kMax : Reduce::Kind::kMean;
  for (int64_t pixel = 0; pixel < image[0] * y.output * x.output; ++pixel) {
    const int64_t column = pixel % x.output;
    const int64_t row = pixel / x.output % y.output;
    const Sweep::Taps rows = y.Inside(row);
    const Sweep::Taps columns = x.Inside(column);
    const Rows inside({rows.last - rows.first, columns.last - columns.first},
                      {Part(strides, 1, 3)});
    const int64_t corner = pixel / (x.output * y.output) * strides[0] +
                           y.Source(row, rows.first) * strides[1] +
                           x.Source(column, columns.first) * strides[2];
    for (int64_t channel = 0; channel < image[3]; ++channel) {
      ReduceRows(reduction, inputs[0], corner + channel, inside, outputs[0],
                 pixel * image[3] + channel, clamp);
    }
  }
  return {};
}

}  // namespace nnferry
