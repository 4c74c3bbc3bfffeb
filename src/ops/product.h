#pragma once

// The sums of products behind Conv, TransposeConv and MatMul, in the forms that conv.h lists.
// Each has activations as input 0, a filter as input 1, and an optional bias as input 2.

#include "graph/op.h"
#include "ops/arithmetic.h"
#include "ops/elements.h"

namespace nnferry {

Status CheckProductTypes(Types inputs, const TensorType& output);

// That the bias and a per-channel filter follow the filter's axis of output channels.
Status CheckProductChannels(Inputs inputs, int channel_axis);

// The stored values of quantised bytes, less a zero point, and the sum of two such runs' products.
void LoadCentered(const Input& input, Stride at, int32_t zero_point, std::span<int16_t> values);
uint32_t Dot(const int16_t* a, const int16_t* b, int64_t count);
// Likewise for float32 values, which are quantised by their DynamicRange. Returns its scale.
float LoadDynamicRange(const Input& input, Stride at, std::span<int16_t> values);

// The bias of a quantised product's channel, which is int32 or int64, or 0 if there is none.
int64_t IntegerBias(const Input& bias, int64_t channel);

// Works out the output one pixel or row at a time. The operands are first copied to scratch memory,
// as floats or as integers less their zero points, so that one dense loop serves every type and
// layout.
class Product {
 public:
  struct Sizes {
    int64_t activations;  // Of one image or row, which shares a DynamicRange.
    int64_t channels;
    int64_t weights;  // Of one channel.
    int64_t depth;    // Of the runs that Add multiplies.
    int64_t groups = 1;
  };

  static size_t ScratchBytes(const Sizes& sizes);

  Product(const Sizes& sizes, Inputs inputs, const Output& output, Clamp clamp,
          std::span<std::byte> scratch);

  // `at` is channel 0's weights, and each further channel's begin `channel_step` later.
  void LoadFilter(Stride at, int64_t channel_step);
  void LoadActivations(Stride at);

  // Adds to each channel's sum a run of its weights times its group's run of activations.
  void Add(int64_t first_activation, int64_t first_weight);
  // Writes all channels to the next place in the output, and clears the sums.
  void Emit();

 private:
  enum class Form { kFloat, kQuantized, kWide, kDynamicRange, kWords };

  template <typename T, typename Sum>
  void AddAs(int64_t first_activation, int64_t first_weight);
  static Form FormOf(const TensorType& input, const TensorType& filter, const TensorType& output);
  void EmitFloats();
  void EmitBytes();
  void EmitWide();

  Sizes sizes_;
  Inputs inputs_;
  Output output_;
  Clamp clamp_;
  Form form_;
  // double and float in the float form, and int64_t and int32_t in the wide one. Otherwise the sums
  // are uint32_t, which wraps around, and the operands int16_t, or uint32_t for words.
  void* sums_;
  void* weights_;
  void* activations_;
  float dynamic_scale_ = 1;
  int64_t emitted_ = 0;
};

}  // namespace nnferry
