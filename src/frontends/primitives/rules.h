#pragma once

#include "frontends/primitives/builder.h"
#include "ops/reduce.h"
#include "ops/resize.h"

namespace nnferry::primitives {

// Each valid type has one. The caller checks the numbers of inputs and outputs.
Lower RuleOf(OH_NN_OperationType type);

struct Rule {
  OH_NN_OperationType type;
  Lower lower;
};

// The families that RuleOf searches.
std::span<const Rule> ElementwiseRules();
std::span<const Rule> ProductRules();
std::span<const Rule> ImageRules();
std::span<const Rule> ReductionRules();
std::span<const Rule> NormalisationRules();
std::span<const Rule> ShapingRules();
std::span<const Rule> IndexingRules();
std::span<const Rule> RecurrentRules();

// For the primitives that MindSpore has beyond NNRT.
Status LowerUnary(const Builder& b, UnaryKind kind, Clamp clamp = {});
Status LowerBinary(const Builder& b, BinaryKind kind);
Status LowerArgReduce(const Builder& b, ArgReduce::Kind kind);
Status LowerResize(const Builder& b, Resize::Kind kind);

}  // namespace nnferry::primitives
