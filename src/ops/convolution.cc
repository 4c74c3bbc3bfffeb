#include "ops/convolution.h"

#include "ops/operands.h"

namespace nnferry {
namespace {

Product::Sizes SizesOf(const Shape& image, const Shape& filter) {
  return {.activations = image.Product(1, 4),
          .channels = filter[0],
          .weights = filter.Product(1, 4),
          .depth = filter[3],
          .groups = image[3] / filter[3]};
}

}  // namespace

Result<int64_t> CountGroups(const Shape& image, const Shape& filter) {
  NNF_TRY(CheckRank("the image", image, 4));
  NNF_TRY(CheckRank("the filter", filter, 4));
  if (filter.elements() == 0) return Invalid("the filter {} is empty", filter);
  const int64_t groups = image[3] / filter[3];
  if (groups == 0 || image[3] % filter[3] != 0 || filter[0] % groups != 0) {
    return Invalid("the channels of the image {} do not fit the filter {}", image, filter);
  }
  return groups;
}

size_t ConvolutionScratchBytes(Inputs inputs) {
  if (inputs[0].shape[0] == 0) return 0;
  return Product::ScratchBytes(SizesOf(inputs[0].shape, inputs[1].shape));
}

void Convolve(Inputs inputs, const Output& output, Clamp clamp, std::span<std::byte> scratch,
              FunctionRef<void(int64_t, int64_t, Product&)> add_taps) {
  if (output.shape.elements() == 0) return;
  const Product::Sizes sizes = SizesOf(inputs[0].shape, inputs[1].shape);
  Product product(sizes, inputs, output, clamp, scratch);
  product.LoadFilter({}, sizes.weights);
  for (int64_t image = 0; image < output.shape[0]; ++image) {
    product.LoadActivations({image * sizes.activations});
    for (int64_t y = 0; y < output.shape[1]; ++y) {
      for (int64_t x = 0; x < output.shape[2]; ++x) {
        add_taps(y, x, product);
        product.Emit();
      }
    }
  }
}

}  // namespace nnferry
