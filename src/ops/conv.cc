#include "ops/conv.h"

#include "ops/convolution.h"
#include "ops/operands.h"

namespace nnferry {

Result<ConvGeometry> Conv::Geometry(const Shape& image, const Shape& filter) const {
  const int64_t groups = NNF_TRY(CountGroups(image, filter));
  const Sweep y = NNF_TRY(Resolve(window.y, image[1], filter[1]));
  const Sweep x = NNF_TRY(Resolve(window.x, image[2], filter[2]));
  return ConvGeometry{image[0], y, x, groups, image[3], filter[0]};
}

std::string_view Conv::name() const { return "Conv"; }

Status Conv::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2, .optional = 1}));
  NNF_TRY(nnferry::Check(window));
  NNF_TRY(nnferry::Check(clamp));
  return CheckProductTypes(inputs, *outputs[0]);
}

Result<Shapes> Conv::InferShapes(Inputs inputs) const {
  const ConvGeometry geometry = NNF_TRY(Geometry(inputs[0].shape, inputs[1].shape));
  NNF_TRY(CheckProductChannels(inputs, 0));
  return Shapes{{geometry.batch, geometry.y.output, geometry.x.output, geometry.output_channels}};
}

size_t Conv::ScratchBytes(Inputs inputs) const { return ConvolutionScratchBytes(inputs); }

Status Conv::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const ConvGeometry g = NNF_TRY(Geometry(inputs[0].shape, inputs[1].shape));
  const int64_t depth = inputs[1].shape[3];
  Convolve(inputs, outputs[0], clamp, scratch, [&](int64_t y, int64_t x, Product& product) {
    const Sweep::Taps rows = g.y.Inside(y);
    const Sweep::Taps columns = g.x.Inside(x);
    for (int64_t row = rows.first; row < rows.last; ++row) {
      for (int64_t column = columns.first; column < columns.last; ++column) {
        const int64_t pixel = g.y.Source(y, row) * g.x.input + g.x.Source(x, column);
        product.Add(pixel * g.input_channels, (row * g.x.taps + column) * depth);
      }
    }
  });
  return {};
}

}  // namespace nnferry
