#include "ops/unpool.h"

#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr DataType kReal = DataType::kFloat32;

// Calls visit(first element, image, y, x) for each pixel.
template <typename Visit>
void ForEachPixel(const Shape& shape, const Visit& visit) {
  if (shape.elements() == 0) return;
  for (int64_t pixel = 0; pixel < shape.Product(0, 3); ++pixel) {
    const int64_t row = pixel / shape[2];
    visit(pixel * shape[3], row / shape[1], row % shape[1], pixel % shape[2]);
  }
}

int64_t OffsetOfPixel(const Shape& shape, int64_t image, int64_t y, int64_t x) {
  return ((image * shape[1] + y) * shape[2] + x) * shape[3];
}

// The sweep of the pool that would take the unpooled image to this one.
Sweep Reversed(const WindowAxis& axis, int64_t length, int64_t taps) {
  Sweep sweep{.input = length * taps, .output = length, .taps = taps, .stride = axis.stride};
  sweep.pad_before = std::max<int64_t>(sweep.Span(length) - sweep.input, 0) / 2;
  return sweep;
}

}  // namespace

Status LocateMaxima::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckPlainTypes(inputs, {kReal}, outputs, {kReal}));
  return pool.Check(inputs, outputs);
}

Status LocateMaxima::Evaluate(Inputs inputs, Outputs outputs,
                              std::span<std::byte> /*scratch*/) const {
  const Shape& shape = inputs[0].shape;
  const Sweep rows = NNF_TRY(Resolve(pool.window.y, shape[1], pool.height));
  const Sweep columns = NNF_TRY(Resolve(pool.window.x, shape[2], pool.width));
  ForEachPixel(outputs[0].shape, [&](int64_t first, int64_t image, int64_t y, int64_t x) {
    const Sweep::Taps down = rows.Inside(y);
    const Sweep::Taps across = columns.Inside(x);
    for (int64_t channel = 0; channel < shape[3]; ++channel) {
      float greatest = std::numeric_limits<float>::lowest();
      int64_t place = 0;
      for (int64_t i = down.first; i < down.last; ++i) {
        for (int64_t j = across.first; j < across.last; ++j) {
          const int64_t at = OffsetOfPixel(shape, image, rows.Source(y, i), columns.Source(x, j));
          const float value = inputs[0].as<float>()[at + channel];
          place = value > greatest ? i * pool.width + j : place;
          greatest = std::max(greatest, value);
        }
      }
      outputs[0].as<float>()[first + channel] = static_cast<float>(place) + 0.1F;
    }
  });
  return {};
}

Status Unpool::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckPlainTypes(inputs, {kReal, kReal}, outputs, {kReal}));
  return pool.Check(inputs.first(1), outputs);
}

Result<Shapes> Unpool::InferShapes(Inputs inputs) const {
  const Shape& shape = inputs[0].shape;
  NNF_TRY(CheckRank("the image", shape, 4));
  NNF_TRY(CheckShape("the image of places", inputs[1].shape, shape));
  return Shapes{{shape[0], shape[1] * pool.height, shape[2] * pool.width, shape[3]}};
}

Status Unpool::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Shape& shape = inputs[0].shape;
  const Shape& large = outputs[0].shape;
  const Sweep rows = Reversed(pool.window.y, shape[1], pool.height);
  const Sweep columns = Reversed(pool.window.x, shape[2], pool.width);
  std::fill_n(outputs[0].as<float>(), large.elements(), 0);
  ForEachPixel(shape, [&](int64_t first, int64_t image, int64_t y, int64_t x) {
    for (int64_t channel = 0; channel < shape[3]; ++channel) {
      const float given = inputs[1].as<float>()[first + channel];
      if (!(std::abs(given) < static_cast<float>(kMaxElements))) continue;
      const auto place = static_cast<int64_t>(given);
      const int64_t row = rows.Source(y, place / pool.width);
      const int64_t column = columns.Source(x, place % pool.width);
      if (row < 0 || row >= large[1] || column < 0 || column >= large[2]) continue;
      outputs[0].as<float>()[OffsetOfPixel(large, image, row, column) + channel] =
          inputs[0].as<float>()[first + channel];
    }
  });
  return {};
}

}  // namespace nnferry
