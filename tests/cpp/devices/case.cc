#include <cmath>

#include "devices/case.h"

namespace nnferry::test {

int64_t Case::Between(int64_t least, int64_t most) {
  return least + static_cast<int64_t>(random()() % static_cast<uint64_t>(most - least + 1));
}

bool Case::Chance(double probability) {
  return static_cast<double>(Between(0, 999)) < probability * 1000;
}

int64_t Case::Channels() {
  return Chance(0.4) ? Between(1, 20)
                     : OneOf({8, 16, 24, 32, 48, 64, 80, 128}) + OneOf({-1, 0, 0, 1});
}

Clamp Case::AnyClamp() { return OneOf<Clamp>({{}, {}, {.min = 0}, {0, 6}, {-0.25F, 0.5F}}); }

WindowAxis Case::AnyAxis(int64_t taps, int64_t most_stride, int64_t most_dilation) {
  WindowAxis axis{.stride = Between(1, most_stride),
                  .dilation = Chance(0.7) ? 1 : Between(1, most_dilation)};
  axis.pad_same = Chance();
  if (!axis.pad_same && Chance()) {
    axis.pad_before = Between(0, taps - 1);
    axis.pad_after = Between(0, taps - 1);
  }
  return axis;
}

DataType Case::AnyDataType() {
  return OneOf({DataType::kFloat32, DataType::kInt8, DataType::kUint8});
}

TensorType Case::Activation(DataType data_type, float reach) {
  if (data_type == DataType::kFloat32) return kFloat32;
  const auto zero_point = static_cast<int32_t>(Chance(0.2) ? OneOf({0, 255}) : Between(64, 192));
  const float scale = reach / static_cast<float>(Between(64, 160));
  return data_type == DataType::kUint8 ? Uint8(scale, zero_point) : Int8(scale, zero_point - 128);
}

Case::Product Case::Weights(TensorId input, const Shape& filter, int axis, bool dynamic_range) {
  const DataType data_type = type(input).data_type;
  const bool is_float = data_type == DataType::kFloat32;
  const int64_t channels = filter[axis];
  const float reach =
      std::sqrt(static_cast<float>(filter.elements()) / static_cast<float>(channels));
  TensorType weights = Activation(data_type);
  if (is_float ? dynamic_range : Chance()) {
    weights = PerChannel(DataType::kInt8, std::vector<float>(Chance(0.8) ? channels : 1), axis);
    for (float& scale : weights.quantization.scales)
      scale = 1 / static_cast<float>(Between(64, 160));
    if (!is_float && Chance(0.2)) {
      for (int32_t& zero : weights.quantization.zero_points)
        zero = static_cast<int32_t>(Between(-128, 127));
    }
  }
  return {Random(weights, filter),
          Chance(0.8) ? Random(is_float ? kFloat32 : kInt32, {channels}) : kNoTensor,
          Activation(data_type, reach)};
}

}  // namespace nnferry::test
