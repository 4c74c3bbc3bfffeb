#include "ops/product.h"

#include <cstring>
#include <numeric>

#include "ops/operands.h"

namespace nnferry {
namespace {

Status CheckDynamicRangeFilter(const TensorType& filter) {
  if (filter.data_type != DataType::kInt8) {
    return Unsupported("a quantised filter on float32 must be int8, not {}",
                       NameOf(filter.data_type));
  }
  for (const int32_t zero_point : filter.quantization.zero_points) {
    if (zero_point != 0) {
      return Unsupported("a quantised filter on float32 must have the zero point 0, not {}",
                         zero_point);
    }
  }
  return {};
}

// Separate sums hide the latency of an addition.
double Dot(const float* a, const float* b, int64_t count) {
  constexpr int64_t kLanes = 4;
  double sums[kLanes] = {};
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (int64_t lane = 0; lane < kLanes; ++lane) sums[lane] += double{a[i + lane]} * b[i + lane];
  }
  double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < count; ++i) sum += double{a[i]} * b[i];
  return sum;
}

uint32_t Dot(const uint32_t* a, const uint32_t* b, int64_t count) {
  return std::inner_product(a, a + count, b, uint32_t{0});
}

int64_t Dot(const int32_t* a, const int32_t* b, int64_t count) {
  int64_t sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += int64_t{a[i]} * b[i];
  return sum;
}

void LoadWide(const Input& input, Stride at, int32_t zero_point, std::span<int32_t> values) {
  VisitInteger(input.type->data_type, [&]<typename T>(T) {
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      values[i] = static_cast<int32_t>(input.as<T>()[at.From(i).offset]) - zero_point;
    }
  });
}

Status CheckWideTypes(Types inputs, const TensorType& output) {
  NNF_TRY(CheckType("the filter", *inputs[1], types::kQuantized | types::kPerChannel));
  if (inputs[2] != nullptr) {
    NNF_TRY(CheckType("the bias", *inputs[2], types::kIndex | types::kPerChannel));
  }
  return CheckType("the output", output, types::kQuantized);
}

void LoadWords(const Input& input, Stride at, std::span<uint32_t> values) {
  for (int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = input.as<uint32_t>()[at.From(i).offset];
}

}  // namespace

void LoadCentered(const Input& input, Stride at, int32_t zero_point, std::span<int16_t> values) {
  const auto load = [&](const auto* stored) {
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      values[i] = static_cast<int16_t>(stored[at.From(i).offset] - zero_point);
    }
  };
  input.type->data_type == DataType::kInt8 ? load(input.as<int8_t>()) : load(input.as<uint8_t>());
}

// The compiler may reorder an integer sum, and vectorises blocks of a known length.
uint32_t Dot(const int16_t* a, const int16_t* b, int64_t count) {
  constexpr int64_t kBlock = 16;
  uint32_t sum = 0;
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    int32_t block = 0;
    for (int64_t lane = 0; lane < kBlock; ++lane) block += a[i + lane] * b[i + lane];
    sum += block;
  }
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

float LoadDynamicRange(const Input& input, Stride at, std::span<int16_t> values) {
  const auto real = [&](int64_t i) { return input.as<float>()[at.From(i).offset]; };
  float least = 0;
  float greatest = 0;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    least = std::min(least, real(i));
    greatest = std::max(greatest, real(i));
  }
  const DynamicRange range(least, greatest);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = static_cast<int16_t>(range.Quantize(real(i)) - range.zero_point);
  }
  return range.scale;
}

int64_t IntegerBias(const Input& bias, int64_t channel) {
  return bias.present() ? IndexAt(bias, channel) : 0;
}

Status CheckProductTypes(Types inputs, const TensorType& output) {
  const TensorType& filter = *inputs[1];
  const TensorType* bias = inputs[2];
  constexpr uint32_t kByteFilter = types::kQuantizedByte | types::kPerChannel;
  NNF_TRY(CheckType("the input", *inputs[0], types::kFloat32 | types::kQuantized));
  if (inputs[0]->is_float32()) {
    NNF_TRY(CheckType("the filter", filter, types::kFloat32 | kByteFilter));
    if (filter.is_quantized()) NNF_TRY(CheckDynamicRangeFilter(filter));
    if (bias != nullptr) NNF_TRY(CheckType("the bias", *bias, types::kFloat32));
    return CheckType("the output", output, types::kFloat32);
  }
  if (!inputs[0]->is_byte() || output.data_type == DataType::kInt16) {
    return CheckWideTypes(inputs, output);
  }
  NNF_TRY(CheckType("the filter", filter, kByteFilter));
  if (bias != nullptr && bias->data_type != DataType::kInt32) {
    return Unsupported("the bias is {}, not int32", bias->ToString());
  }
  return CheckType("the output", output, types::kQuantizedByte);
}

Status CheckProductChannels(Inputs inputs, int channel_axis) {
  const Input& filter = inputs[1];
  if (filter.type->is_per_channel() && filter.type->quantization.axis != channel_axis) {
    return Unsupported("the filter is quantised along axis {}, not {}",
                       filter.type->quantization.axis, channel_axis);
  }
  if (!inputs[2].present()) return {};
  return CheckElements("the bias", inputs[2].shape, filter.shape[channel_axis]);
}

size_t Product::ScratchBytes(const Sizes& sizes) {
  return sizes.channels * sizeof(double) +
         (sizes.channels * sizes.weights + sizes.activations) * sizeof(float);
}

Product::Form Product::FormOf(const TensorType& input, const TensorType& filter,
                              const TensorType& output) {
  if (input.is_float32()) return filter.is_float32() ? Form::kFloat : Form::kDynamicRange;
  if (!input.is_quantized()) return Form::kWords;
  return input.is_byte() && output.is_byte() ? Form::kQuantized : Form::kWide;
}

Product::Product(const Sizes& sizes, Inputs inputs, const Output& output, Clamp clamp,
                 std::span<std::byte> scratch)
    : sizes_(sizes),
      inputs_(inputs),
      output_(output),
      clamp_(clamp),
      form_(FormOf(*inputs[0].type, *inputs[1].type, *output.type)),
      sums_(scratch.data()),
      weights_(scratch.data() + sizes.channels * sizeof(double)),
      activations_(static_cast<float*>(weights_) + sizes.channels * sizes.weights) {
  std::memset(sums_, 0, sizes.channels * sizeof(double));
}

void Product::LoadFilter(Stride at, int64_t channel_step) {
  const Input& filter = inputs_[1];
  const int64_t count = sizes_.weights;
  if (count == 0) return;
  for (int64_t channel = 0; channel < sizes_.channels; ++channel, at.offset += channel_step) {
    if (form_ == Form::kFloat) {
      Load(filter, at, std::span(static_cast<float*>(weights_) + channel * count, count));
    } else if (form_ == Form::kWide) {
      LoadWide(filter, at, filter.type->zero_point(channel),
               std::span(static_cast<int32_t*>(weights_) + channel * count, count));
    } else if (form_ == Form::kWords) {
      LoadWords(filter, at, std::span(static_cast<uint32_t*>(weights_) + channel * count, count));
    } else {
      LoadCentered(filter, at, filter.type->zero_point(channel),
                   std::span(static_cast<int16_t*>(weights_) + channel * count, count));
    }
  }
}

void Product::LoadActivations(Stride at) {
  const Input& input = inputs_[0];
  if (sizes_.activations == 0) return;
  switch (form_) {
    case Form::kFloat:
      return Load(input, at, std::span(static_cast<float*>(activations_), sizes_.activations));
    case Form::kQuantized:
      return LoadCentered(input, at, input.type->zero_point(),
                          std::span(static_cast<int16_t*>(activations_), sizes_.activations));
    case Form::kWide:
      return LoadWide(input, at, input.type->zero_point(),
                      std::span(static_cast<int32_t*>(activations_), sizes_.activations));
    case Form::kWords:
      return LoadWords(input, at,
                       std::span(static_cast<uint32_t*>(activations_), sizes_.activations));
    case Form::kDynamicRange:
      dynamic_scale_ = LoadDynamicRange(
          input, at, std::span(static_cast<int16_t*>(activations_), sizes_.activations));
  }
}

template <typename T, typename Sum>
void Product::AddAs(int64_t first_activation, int64_t first_weight) {
  const Sizes sizes = sizes_;
  const T* activations = static_cast<const T*>(activations_) + first_activation;
  const T* weights = static_cast<const T*>(weights_) + first_weight;
  auto* sums = static_cast<Sum*>(sums_);
  const int64_t group_size = sizes.channels / sizes.groups;
  for (int64_t channel = 0; channel < sizes.channels; activations += sizes.depth) {
    for (const int64_t end = channel + group_size; channel < end; ++channel) {
      sums[channel] += Dot(activations, weights + channel * sizes.weights, sizes.depth);
    }
  }
}

void Product::Add(int64_t first_activation, int64_t first_weight) {
  if (form_ == Form::kFloat) return AddAs<float, double>(first_activation, first_weight);
  if (form_ == Form::kWide) return AddAs<int32_t, int64_t>(first_activation, first_weight);
  if (form_ == Form::kWords) return AddAs<uint32_t, uint32_t>(first_activation, first_weight);
  AddAs<int16_t, uint32_t>(first_activation, first_weight);
}

void Product::Emit() {
  if (form_ == Form::kWords) {
    std::copy_n(static_cast<uint32_t*>(sums_), sizes_.channels, output_.as<uint32_t>() + emitted_);
  } else if (form_ == Form::kWide) {
    EmitWide();
  } else {
    form_ == Form::kQuantized ? EmitBytes() : EmitFloats();
  }
  emitted_ += sizes_.channels;
  std::memset(sums_, 0, sizes_.channels * sizeof(double));
}

void Product::EmitFloats() {
  for (int64_t channel = 0; channel < sizes_.channels; ++channel) {
    const float bias = inputs_[2].present() ? inputs_[2].as<float>()[channel] : 0;
    float real = 0;
    if (form_ == Form::kFloat) {
      real = static_cast<float>(static_cast<double*>(sums_)[channel] + bias);
    } else {
      const int32_t sum = static_cast<int32_t*>(sums_)[channel];
      real = static_cast<float>(sum) * (dynamic_scale_ * inputs_[1].type->scale(channel)) + bias;
    }
    output_.as<float>()[emitted_ + channel] = clamp_(real);
  }
}

void Product::EmitWide() {
  const Quantizer quantizer(*output_.type, clamp_);
  VisitInteger(output_.type->data_type, [&]<typename T>(T) {
    for (int64_t channel = 0; channel < sizes_.channels; ++channel) {
      const int64_t sum =
          WrappingAdd(static_cast<int64_t*>(sums_)[channel], IntegerBias(inputs_[2], channel));
      const float multiplier = ProductMultiplier(
          inputs_[0].type->scale(), inputs_[1].type->scale(channel), output_.type->scale());
      output_.as<T>()[emitted_ + channel] =
          static_cast<T>(quantizer.Round(static_cast<float>(sum) * multiplier));
    }
  });
}

void Product::EmitBytes() {
  const Quantizer quantizer(*output_.type, clamp_);
  for (int64_t channel = 0; channel < sizes_.channels; ++channel) {
    const uint32_t bias = inputs_[2].present() ? inputs_[2].as<uint32_t>()[channel] : 0;
    const auto sum = static_cast<int32_t>(static_cast<uint32_t*>(sums_)[channel] + bias);
    const float multiplier = ProductMultiplier(
        inputs_[0].type->scale(), inputs_[1].type->scale(channel), output_.type->scale());
    output_.as<uint8_t>()[emitted_ + channel] =
        static_cast<uint8_t>(quantizer.Requantize(sum, multiplier));
  }
}

}  // namespace nnferry
