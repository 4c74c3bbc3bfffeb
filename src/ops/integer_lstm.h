#pragma once

#include <array>
#include <functional>

#include "ops/recurrent.h"

namespace nnferry {

// One step of an LSTM in fixed point. Its rounding is that of LiteRT and Android, not the rule of
// the other operators, since the 16-bit cell state shows every difference.
//
// The input, hidden state and weights are quantised bytes. Biases are int32 in units of the input's
// scale times the weights', or after a layer norm of its scale / 1024. Peepholes, the norms' scales
// and the cell state are int16, the last with a scale from 2^-15 to 2^-9 that is a power of two.
// Outputs: the hidden state and the cell state.
struct IntegerLstm final : Op {
  struct Settings {
    // With layer norms, the scale of each gate's sum before it.
    std::array<float, 4> sum_scales{};
    // Of the bytes that go into a projection.
    float hidden_scale = 1;
    int32_t hidden_zero_point = 0;
    // Without a projection, the new hidden state is those bytes, whatever scale it declares.
    bool keeps_hidden_bytes = false;
    Clamp cell_clamp;
    Clamp projection_clamp;
  };

  // The inputs, for x [N, I] and the states. The layer's tensors must pass Lstm::Check.
  static std::vector<TensorId> Operands(const Lstm& layer, TensorId x, TensorId hidden,
                                        TensorId cell);

  explicit IntegerLstm(const Settings& settings) : settings(settings) {}

  // Repeats this step over a sequence [T, N, I].
  Recurrence Run(const Emitter& e, const Lstm& layer, TensorId sequence, TensorId hidden,
                 TensorId cell) const;

  std::string_view name() const override { return "IntegerLstm"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Settings settings;
  // A device may take the products with the operands that are matrices. The vector is less its zero
  // point. It and the sums have room for kSlack more entries, which meet zero weights.
  static bool IsMatrix(size_t operand);
  static constexpr int64_t kSlack = 16;
  std::function<void(size_t operand, const int16_t* vector, int32_t* sums)> multiply;
};

}  // namespace nnferry
