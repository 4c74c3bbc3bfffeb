#pragma once

#include <array>

#include "ops/emitter.h"

namespace nnferry {

// Recurrent layers in float32. A sequence is [T, N, I]. Its products with the input weights are
// taken at once, and the rest is unrolled once T is known, so it runs on a device's own kernels.
// Matrices may be int8, which makes their products dynamic-range ones.

// That it is [T, N, any], with 1 to kMaxTimeSteps steps.
Status CheckSequence(const Shape& shape);

struct Activation {
  UnaryKind kind = UnaryKind::kIdentity;
  Clamp clamp;
};

// A layer's output at each step, in the input's order, and its last state.
struct Recurrence {
  TensorId outputs = kNoTensor;  // [T, N, P]
  TensorId hidden = kNoTensor;   // [N, P]
  TensorId cell = kNoTensor;     // [N, U]
};

// hidden = activation(x * weights' + hidden * recurrent' + bias)
struct Rnn {
  Recurrence Run(const Emitter& e, TensorId sequence, TensorId hidden) const;

  TensorId weights;    // [U, I]
  TensorId recurrent;  // [U, U]
  TensorId bias;       // [U], optional.
  Activation activation;
  bool backwards = false;
};

struct Lstm {
  struct Gate {
    TensorId weights = kNoTensor;     // [U, I]
    TensorId recurrent = kNoTensor;   // [U, P]
    TensorId bias = kNoTensor;        // The rest are [U].
    TensorId peephole = kNoTensor;    // Optional. The cell gate has none.
    TensorId norm_scale = kNoTensor;  // Optional. The bias then follows the layer norm.
  };
  enum { kInput, kForget, kCell, kOutput };

  // Refuses optional operands that do not go together.
  Status Check() const;
  Result<Recurrence> Run(const Emitter& e, TensorId sequence, TensorId hidden, TensorId cell) const;

  // Without weights, the input gate is 1 - the forget gate.
  std::array<Gate, 4> gates;
  TensorId projection = kNoTensor;       // [P, U]. Without it, P is U.
  TensorId projection_bias = kNoTensor;  // [P], optional.
  Activation activation{UnaryKind::kTanh};
  Clamp cell_clamp;
  Clamp projection_clamp;
  // The share of each state that outlasts a step. The step's own output is not mixed with it.
  float cell_zoneout = 0;
  float hidden_zoneout = 0;
  bool backwards = false;
};

// One step of a rank-constrained filter over time, with F = U * rank filters that remember M steps.
struct Svdf {
  // x is [N, I], and the state [N, F * M]. The result's `outputs` is [N, U], and `hidden` the
  // state.
  Recurrence Run(const Emitter& e, TensorId x, TensorId state) const;

  TensorId feature_weights;  // [F, I]
  TensorId time_weights;     // [F, M]
  TensorId bias;             // [U], optional.
  int64_t rank;
  Activation activation;
};

}  // namespace nnferry
