#pragma once

// The tables of built-in operators, and what their lowerings share.

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "format_generated.h"
#include "frontends/tflite/operators.h"
#include "ops/pool.h"

namespace nnferry::tflite {

using format::Code;
using Trait = OperatorRule::Trait;
inline constexpr uint8_t kVariadic = OperatorRule::kVariadic;

// The columns are OperatorRule's: version, inputs, optional inputs, options kind, lowering.
using BuiltinRule = std::pair<Code, OperatorRule>;
std::span<const BuiltinRule> ControlRules();
std::span<const BuiltinRule> ElementwiseRules();
std::span<const BuiltinRule> IndexingRules();
std::span<const BuiltinRule> MovementRules();
std::span<const BuiltinRule> ProductRules();
std::span<const BuiltinRule> RecurrentRules();
std::span<const BuiltinRule> ReductionRules();

inline constexpr Clamp kRelu{0, std::numeric_limits<float>::infinity()};
inline constexpr Clamp kRelu6{0, 6};
inline constexpr Clamp kReluN1To1{-1, 1};

Result<Clamp> FusedClamp(int32_t code);
Result<Clamp> ReadActivation(OptionReader& options);
Result<bool> ReadPadSame(OptionReader& options);
Result<Window> ReadPaddingAndStrides(OptionReader& options);
Result<Pool> ReadPool(OptionReader& options, Pool::Kind kind);

// Gives the outputs these tensors' bytes, whatever their quantisation.
Status Give(const Builder& b, std::span<const TensorId> results);
inline Status Give(const Builder& b, TensorId result) { return Give(b, std::span(&result, 1)); }

// For a Composite, whose own checks come too late for a delegate to leave it to the host.
Status CheckFloats(const Builder& b, std::span<const TensorId> operands);

// For operators that LiteRT computes on stored numbers, as if all shared the output's scale.
TensorId InOutputUnits(Builder& b, TensorId id);
// Optional weights for float32 activations. Old converters declared signed ones as uint8.
TensorId HybridWeights(Builder& b, TensorId id);
TensorId ZerosLike(const Builder& b, TensorId model, const TensorType& type);

// For an operator that has our operands, in our order, and no options.
template <typename T, auto... attributes>
Status Direct(Builder& b) {
  return b.Finish(T(attributes...), b.inputs);
}

// Likewise for a function that composes it.
template <TensorId (*compose)(const Emitter&, TensorId, TensorId)>
Status Composed(Builder& b) {
  return Give(b, compose(b, b.inputs[0], b.inputs[1]));
}

}  // namespace nnferry::tflite
