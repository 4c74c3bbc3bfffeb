#pragma once

#include <array>

#include "ops/recurrent.h"

namespace nnferry {

// How LiteRT and Android arrange the operands of recurrent layers.

// To time-major order, or back.
TensorId Reorder(const Emitter& e, TensorId sequence, bool time_major);
TensorId AsSequence(const Emitter& e, TensorId step);

// The time-major sequences that two directions read. An auxiliary one with weights extends both
// inputs, and one without takes the place of the backward input.
Result<std::array<TensorId, 2>> LinkInputs(const Emitter& e, TensorId main, TensorId auxiliary,
                                           bool has_weights, bool time_major);
// Extends input weights to match, if auxiliary ones are `expected`.
Status Extend(const Emitter& e, TensorId& weights, TensorId auxiliary, bool expected);
// The outputs of two directions in the input's order: both, or one that has them side by side.
std::vector<TensorId> OutputsOfBoth(const Emitter& e, const std::array<Recurrence, 2>& runs,
                                    bool merge, bool time_major);

}  // namespace nnferry
