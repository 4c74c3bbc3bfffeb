#include "ops/resize.h"

#include <cstring>

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

// Calls visit(corners, y_weight, x_weight, target) for each pixel of the output. The corners, from
// top left to bottom right, and the target are the offsets of pixels.
using Corners = std::array<int64_t, 4>;
template <typename Visit>
void ForEachPixel(const Resize& op, const Shape& from, const Shape& to, const Visit& visit) {
  int64_t target = 0;
  for (int64_t image = 0; image < to[0]; ++image) {
    const auto at = [&](int64_t row, int64_t column) {
      return ((image * from[1] + row) * from[2] + column) * from[3];
    };
    for (int64_t row = 0; row < to[1]; ++row) {
      const Resize::Sample y = op.SampleAt(row, from[1], to[1]);
      for (int64_t column = 0; column < to[2]; ++column, target += to[3]) {
        const Resize::Sample x = op.SampleAt(column, from[2], to[2]);
        visit(Corners{at(y.first, x.first), at(y.first, x.second), at(y.second, x.first),
                      at(y.second, x.second)},
              y.weight, x.weight, target);
      }
    }
  }
}

void CopyNearest(const Resize& op, const Input& input, const Output& output) {
  const int64_t size = input.type->element_size();
  ForEachPixel(op, input.shape, output.shape,
               [&](const Corners& corners, float, float, int64_t target) {
                 std::memcpy(output.as<std::byte>() + target * size,
                             input.as<std::byte>() + corners[0] * size, input.shape[3] * size);
               });
}

float Blend(float first, float second, float weight) { return first + (second - first) * weight; }

template <typename T>
void BlendBilinear(const Resize& op, const Input& input, const Output& output) {
  const auto zero_point =
      static_cast<float>(input.type->is_quantized() ? input.type->zero_point() : 0);
  ForEachPixel(
      op, input.shape, output.shape, [&](const Corners& corners, float y, float x, int64_t target) {
        for (int64_t channel = 0; channel < input.shape[3]; ++channel) {
          const auto at = [&](size_t corner) {
            return static_cast<float>(input.as<T>()[corners[corner] + channel]) - zero_point;
          };
          float value = Blend(Blend(at(0), at(1), x), Blend(at(2), at(3), x), y);
          if constexpr (std::is_integral_v<T>) value = std::rint(value) + zero_point;
          output.as<T>()[target + channel] = static_cast<T>(value);
        }
      });
}

}  // namespace

Resize::Sample Resize::SampleAt(int64_t index, int64_t input_size, int64_t output_size) const {
  const int64_t inset = align_corners && output_size > 1 ? 1 : 0;
  const float scale =
      static_cast<float>(input_size - inset) / static_cast<float>(output_size - inset);
  const float half = half_pixel_centers ? 0.5F : 0;
  const float center = (static_cast<float>(index) + half) * scale;
  const auto inside = [&](float whole) {
    return std::clamp<int64_t>(static_cast<int64_t>(whole), 0, input_size - 1);
  };
  if (kind == Kind::kNearest) {
    const int64_t nearest = inside(align_corners ? std::round(center) : std::floor(center));
    return {nearest, nearest, 0};
  }
  const float position = center - half;
  const int64_t first = inside(std::floor(position));
  const int64_t second = inside(std::ceil(position));
  return {first, second, first == second ? 0 : position - static_cast<float>(first)};
}

std::string_view Resize::name() const {
  return kind == Kind::kBilinear ? "ResizeBilinear" : "ResizeNearest";
}

Status Resize::Check(Types inputs, Types outputs) const {
  if (kind == Kind::kNearest) return CheckMovement(inputs, outputs, {.required = 2});
  if (align_corners && half_pixel_centers) {
    return Invalid("align_corners and half_pixel_centers exclude each other");
  }
  return CheckMovement(inputs, outputs, {.required = 2}, types::kFloat32 | types::kQuantized);
}

Result<Shapes> Resize::InferShapes(Inputs inputs) const {
  const Shape& image = inputs[0].shape;
  NNF_TRY(CheckRank("the image", image, 4));
  if (image[1] == 0 || image[2] == 0) return Invalid("the image {} has no pixels", image);
  const Shape size = NNF_TRY(ReadIndices("the new size", inputs[1], 2));
  NNF_TRY(CheckSize("the new height", size[0], 1));
  NNF_TRY(CheckSize("the new width", size[1], 1));
  return Shapes{{image[0], size[0], size[1], image[3]}};
}

Status Resize::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  if (outputs[0].shape.elements() == 0) return {};
  const auto blend = [&]<typename T>(T) { BlendBilinear<T>(*this, inputs[0], outputs[0]); };
  if (kind == Kind::kNearest) {
    CopyNearest(*this, inputs[0], outputs[0]);
  } else if (inputs[0].type->is_float32()) {
    blend(float{});
  } else {
    VisitInteger(inputs[0].type->data_type, blend);
  }
  return {};
}

}  // namespace nnferry
