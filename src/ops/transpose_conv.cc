#include "ops/transpose_conv.h"

#include "base/integer_math.h"
#include "ops/convolution.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

int64_t DefaultLength(const WindowAxis& axis, int64_t image, int64_t taps) {
  if (axis.pad_same || image == 0) return image * axis.stride;
  return (image - 1) * axis.stride + taps - axis.pad_before - axis.pad_after;
}

Result<Shape> OutputShape(const Window& window, Inputs inputs) {
  const Shape& image = inputs[0].shape;
  const Shape& filter = inputs[1].shape;
  Shape shape{image[0], DefaultLength(window.y, image[1], filter[1]),
              DefaultLength(window.x, image[2], filter[2]), filter[0]};
  if (inputs[3].present()) shape = NNF_TRY(ReadIndices("the output shape", inputs[3], 4));
  NNF_TRY(shape.Validate());
  return shape;
}

// The image rows [first, last) that reach one row of the output; likewise for columns.
struct Sources {
  Sources(const Sweep& sweep, int64_t target)
      : first(CeilDiv(std::max<int64_t>(target + sweep.pad_before - sweep.taps + 1, 0),
                      sweep.stride)),
        last(std::min(sweep.output, (target + sweep.pad_before) / sweep.stride + 1)) {}

  int64_t first;
  int64_t last;
};

}  // namespace

Result<ConvGeometry> TransposeConv::Geometry(Inputs inputs) const {
  const Shape& image = inputs[0].shape;
  const Shape& filter = inputs[1].shape;
  const int64_t groups = NNF_TRY(CountGroups(image, filter));
  if (groups != 1) return Unsupported("it has {} groups, not 1", groups);
  const Shape output = NNF_TRY(OutputShape(window, inputs));
  const Sweep y = NNF_TRY(Resolve(window.y, output[1], filter[1]));
  const Sweep x = NNF_TRY(Resolve(window.x, output[2], filter[2]));
  if (Shape{output[0], y.output, x.output, filter[3]} != image || output[3] != filter[0]) {
    return Invalid("the output {} does not fit the image {} and the filter {}", output, image,
                   filter);
  }
  return ConvGeometry{image[0], y, x, 1, image[3], filter[0]};
}

std::string_view TransposeConv::name() const { return "TransposeConv"; }

Status TransposeConv::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2, .optional = 2}));
  NNF_TRY(CheckUndilated(window));
  NNF_TRY(nnferry::Check(clamp));
  if (inputs[3] != nullptr) NNF_TRY(CheckType("the output shape", *inputs[3], types::kIndex));
  return CheckProductTypes(inputs, *outputs[0]);
}

Result<Shapes> TransposeConv::InferShapes(Inputs inputs) const {
  const ConvGeometry geometry = NNF_TRY(Geometry(inputs));
  NNF_TRY(CheckProductChannels(inputs, 0));
  return Shapes{{geometry.batch, geometry.y.input, geometry.x.input, geometry.output_channels}};
}

size_t TransposeConv::ScratchBytes(Inputs inputs) const { return ConvolutionScratchBytes(inputs); }

Status TransposeConv::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const ConvGeometry g = NNF_TRY(Geometry(inputs));
  Convolve(inputs, outputs[0], clamp, scratch, [&](int64_t y, int64_t x, Product& product) {
    const Sources rows(g.y, y);
    const Sources columns(g.x, x);
    for (int64_t row = rows.first; row < rows.last; ++row) {
      for (int64_t column = columns.first; column < columns.last; ++column) {
        const int64_t tap = (y - g.y.Source(row, 0)) * g.x.taps + (x - g.x.Source(column, 0));
        product.Add((row * g.x.output + column) * g.input_channels, tap * g.input_channels);
      }
    }
  });
  return {};
}

}  // namespace nnferry
