// Elementwise operations, reductions and matrix products.

#include "frontends/nnapi/rules.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/hashing.h"
#include "ops/mat_mul.h"
#include "ops/multinomial.h"
#include "ops/normalise.h"
#include "ops/rearrange.h"
#include "ops/reduce.h"
#include "ops/select.h"
#include "ops/softmax.h"
#include "ops/top_k.h"
#include "ops/unary.h"

namespace nnferry::nnapi {
namespace {

// A quantised result in [low, 1), where low is 0 or -1, must span its type.
Status CheckUnitScale(const Builder& b, float low) {
  const OperandType& output = b.declared_output();
  if (!b.output_type().is_quantized()) return {};
  OperandType fixed = output;
  fixed.scale = (1 - low) / 256;
  fixed.zero_point = (low < 0 ? 128 : 0) - (output.info->data_type == DataType::kInt8 ? 128 : 0);
  const Status status = CheckSameScale(b.output_types, fixed);
  return status ? status : Within("the output", status.error());
}

template <typename T, auto... attributes>
Status Direct(Builder& b) {
  return b.Finish(T(attributes...), b.inputs);
}

template <FuseCode code>
Status LowerRelu(Builder& b) {
  NNF_TRY(b.CheckKeepsScale());
  return b.Finish(Unary(UnaryKind::kIdentity, kFusedClamps[code]), b.inputs);
}

template <UnaryKind kind, int low>
Status LowerSquash(Builder& b) {
  NNF_TRY(CheckUnitScale(b, low));
  return b.Finish(Unary(kind), b.inputs);
}

Status LowerElu(Builder& b) {
  const TensorId x = b.Tensor();
  return b.Finish(Unary(UnaryKind::kElu, {}, b.Real()), {x});
}

// Android gives 0 for a division by zero.
Status LowerIntegerDivision(Builder& b, TensorId dividend, TensorId divisor) {
  const TensorId zero = b.Ints({0});
  const TensorId is_zero =
      b.Apply(Compare(Compare::Kind::kEqual), {divisor, zero}, {DataType::kBool});
  const TensorId safe = b.Apply(Select(), {is_zero, b.Ints({1}), divisor}, b.output_type());
  return b.Finish(Select(), {is_zero, zero, b.Zip(BinaryKind::kFloorDivide, dividend, safe)});
}

template <BinaryKind kind>
Status LowerArithmetic(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId y = b.Tensor();
  const Clamp activation = NNF_TRY(b.FusedActivation());
  if (b.output_type().data_type == DataType::kInt32) {
    if (activation != Clamp{}) return Invalid("integers cannot have a fused activation");
    if (kind == BinaryKind::kDivide) return LowerIntegerDivision(b, x, y);
  }
  return b.Finish(Binary(kind, activation), {x, y});
}

Status CheckMul(OperandTypes inputs, OperandTypes outputs) {
  const float product = inputs[0]->scale * inputs[1]->scale;
  if (!outputs[0]->tensor_type().is_quantized() || outputs[0]->scale > product) return {};
  return Invalid("the output's scale, {}, must exceed the product of the inputs', {}",
                 outputs[0]->scale, product);
}

Status LowerSelect(Builder& b) {
  return b.Finish(Select(), {b.inputs[0], b.Converted(b.inputs[1], b.output_type()),
                             b.Converted(b.inputs[2], b.output_type())});
}

Status CheckCast(OperandTypes inputs, OperandTypes outputs) {
  const auto converts = [](const OperandType* type) {
    return ((kFloats | kInts | kUnsigned) >> type->code() & 1) != 0;
  };
  if (inputs[0]->info != outputs[0]->info && !(converts(inputs[0]) && converts(outputs[0]))) {
    return Invalid("{} cannot be cast to {}", inputs[0]->info->name, outputs[0]->info->name);
  }
  NNF_TRY(Combine(inputs[0]->dims, outputs[0]->dims));
  return {};
}

Status LowerCast(Builder& b) {
  TensorId x = b.inputs[0];
  const DataType to = b.declared_output().info->data_type;
  // An integer that does not fit saturates, as a float does.
  if (to == DataType::kUint8 && b.type(x).data_type == DataType::kInt32) {
    x = b.Map(UnaryKind::kIdentity, x, {0, UINT8_MAX});
  }
  if (to == DataType::kFloat16 || b.declared(0).info->data_type == DataType::kFloat16) {
    x = b.Apply(Cast(), {x}, {DataType::kFloat16});
  }
  return b.Finish(Cast(), {x});
}

Status LowerSoftmax(Builder& b) {
  const TensorId x = b.Tensor();
  const float beta = b.Real();
  if (!(beta > 0)) return Invalid("beta is {}, not positive", beta);
  NNF_TRY(CheckUnitScale(b, 0));
  const TensorType type = b.output_type();
  b.Yield(AlongAxis(b, x, b.Int(-1), type, [=](const Emitter& e, TensorId rows) {
    return e.Apply(Softmax(beta), {rows}, type);
  }));
  return {};
}

Status LowerLogSoftmax(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId scaled = b.Zip(BinaryKind::kMultiply, x, b.Float(b.Real()));
  b.Yield(LogSoftmax(b, scaled, b.Int()));
  return {};
}

Status LowerL2Normalization(Builder& b) {
  constexpr float kEpsilon = 1e-6F;
  NNF_TRY(CheckUnitScale(b, -1));
  const TensorId x = b.Converted(b.Tensor());
  b.Yield(L2Normalise(b, x, {b.Int(-1)}, kEpsilon));
  return {};
}

Status LowerLocalResponseNorm(Builder& b) {
  const TensorId x = b.Tensor();
  const LocalResponseNorm op{b.Int(), b.Real(), b.Real(), b.Real()};
  b.Yield(AlongAxis(b, x, b.Int(-1), {},
                    [=](const Emitter& e, TensorId rows) { return e.Apply(op, {rows}, {}); }));
  return {};
}

template <Reduce::Kind kind>
Status LowerReduce(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId axes = b.Tensor();
  const bool keep_dims = kind == Reduce::Kind::kMean ? b.Int() > 0 : b.Bool();
  return b.YieldMoved(b.WithRank(b.Apply(Reduce(kind, keep_dims), {x, axes}, b.type(x))));
}

template <ArgReduce::Kind kind>
Status LowerArgReduce(Builder& b) {
  b.Yield(b.WithRank(b.Apply(ArgReduce(kind), b.inputs, b.output_type())));
  return {};
}

Status LowerTopK(Builder& b) {
  NNF_TRY(b.CheckKeepsScale());
  b.Tensor();
  if (const int32_t k = b.Int(); k < 1) return Invalid("k is {}, not positive", k);
  return b.Finish(TopK(/*later_first=*/true), b.inputs);
}

Status LowerBatchMatMul(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId y = b.Tensor();
  return b.Finish(MatMul{b.Bool(), b.Bool()}, {x, y, kNoTensor});
}

Status LowerMultinomial(Builder& b) {
  const TensorId logits = b.Tensor();
  return b.Finish(Multinomial(b.Int()), {logits, b.inputs[2]});
}

Status LowerLshProjection(Builder& b) {
  using Packing = LshProjection::Packing;
  constexpr Packing kPackings[] = {Packing::kWords, Packing::kBits, Packing::kOffsetWords};
  const TensorId seeds = b.Tensor();
  // The rows are hashed as the bytes that the model declares.
  const TensorId rows = b.Converted(b.Tensor(), b.declared(1).tensor_type());
  const TensorId weights = b.Tensor();
  const int32_t kind = b.Int();
  if (kind < 1 || kind > 3) return Invalid("{} is not a projection type", kind);
  return b.Finish(LshProjection(kPackings[kind - 1]), {seeds, rows, weights});
}

using Relation = Compare::Kind;
using Total = Reduce::Kind;
constexpr Signature kArithmetic{"TT I > T", kNumbers, 4};
constexpr Signature kComparison{"TT > b", kNumbers | kBools};
constexpr Signature kActivation{"T > T", kReals, 4};
constexpr Signature kFunction{"T > T", kFloats};

constexpr Rule kRules[] = {
    {NNFERRY_OPERATION(ABS), {"T > T", kFloats | kInts}, Direct<Unary, UnaryKind::kAbs>},
    {NNFERRY_OPERATION(NEG), {"T > T", kFloats | kInts}, Direct<Unary, UnaryKind::kNegate>},
    {NNFERRY_OPERATION(EXP), kFunction, Direct<Unary, UnaryKind::kExp>},
    {NNFERRY_OPERATION(LOG), kFunction, Direct<Unary, UnaryKind::kLog>},
    {NNFERRY_OPERATION(SIN), kFunction, Direct<Unary, UnaryKind::kSin>},
    {NNFERRY_OPERATION(SQRT), kFunction, Direct<Unary, UnaryKind::kSqrt>},
    {NNFERRY_OPERATION(RSQRT), {"T > T", kReals}, Direct<Unary, UnaryKind::kRsqrt>},
    {NNFERRY_OPERATION(FLOOR), {"T > T", kFloats, 4}, Direct<Unary, UnaryKind::kFloor>},
    {NNFERRY_OPERATION(HARD_SWISH), {"T > T", kReals}, Direct<Unary, UnaryKind::kHardSwish>},
    {NNFERRY_OPERATION(ELU), {"T F > T", kFloats}, LowerElu},
    {NNFERRY_OPERATION(RELU), kActivation, LowerRelu<ANEURALNETWORKS_FUSED_RELU>},
    {NNFERRY_OPERATION(RELU1), kActivation, LowerRelu<ANEURALNETWORKS_FUSED_RELU1>},
    {NNFERRY_OPERATION(RELU6), kActivation, LowerRelu<ANEURALNETWORKS_FUSED_RELU6>},
    {NNFERRY_OPERATION(LOGISTIC), kActivation, LowerSquash<UnaryKind::kLogistic, 0>},
    {NNFERRY_OPERATION(TANH), kActivation, LowerSquash<UnaryKind::kTanh, -1>},

    {NNFERRY_OPERATION(ADD), kArithmetic, LowerArithmetic<BinaryKind::kAdd>},
    {NNFERRY_OPERATION(SUB), kArithmetic, LowerArithmetic<BinaryKind::kSubtract>},
    {NNFERRY_OPERATION(MUL), kArithmetic, LowerArithmetic<BinaryKind::kMultiply>, CheckMul},
    {NNFERRY_OPERATION(DIV),
     {"TT I > T", kFloats | kInts, 4},
     LowerArithmetic<BinaryKind::kDivide>},
    {NNFERRY_OPERATION(MAXIMUM), {"TT > T", kNumbers}, Direct<Binary, BinaryKind::kMaximum>},
    {NNFERRY_OPERATION(MINIMUM), {"TT > T", kNumbers}, Direct<Binary, BinaryKind::kMinimum>},
    {NNFERRY_OPERATION(POW), {"TT > T", kFloats}, Direct<Binary, BinaryKind::kPower>},
    {NNFERRY_OPERATION(PRELU), {"TT > T", kReals}, Direct<Binary, BinaryKind::kPrelu>},

    {NNFERRY_OPERATION(EQUAL), kComparison, Direct<Compare, Relation::kEqual>},
    {NNFERRY_OPERATION(NOT_EQUAL), kComparison, Direct<Compare, Relation::kNotEqual>},
    {NNFERRY_OPERATION(LESS), kComparison, Direct<Compare, Relation::kLess>},
    {NNFERRY_OPERATION(LESS_EQUAL), kComparison, Direct<Compare, Relation::kLessEqual>},
    {NNFERRY_OPERATION(GREATER), kComparison, Direct<Compare, Relation::kGreater>},
    {NNFERRY_OPERATION(GREATER_EQUAL), kComparison, Direct<Compare, Relation::kGreaterEqual>},
    {NNFERRY_OPERATION(LOGICAL_AND), {"TT > T", kBools}, Direct<Binary, BinaryKind::kAnd>},
    {NNFERRY_OPERATION(LOGICAL_OR), {"TT > T", kBools}, Direct<Binary, BinaryKind::kOr>},
    {NNFERRY_OPERATION(LOGICAL_NOT), {"T > T", kBools}, Direct<Unary, UnaryKind::kNot>},
    {NNFERRY_OPERATION(SELECT), {"b TT > T", kNumbers}, LowerSelect},

    {NNFERRY_OPERATION(QUANTIZE), {"T > U", kFloats, kAnyRank, kBytes}, Direct<Convert>},
    {NNFERRY_OPERATION(DEQUANTIZE),
     {"T > U", kBytes | kSymmetric8 | kChannels, 4, kFloats},
     Direct<Convert>},
    {NNFERRY_OPERATION(CAST),
     {"T > U", kTensors & ~kChannels, kAnyRank, kTensors},
     LowerCast,
     CheckCast},

    {NNFERRY_OPERATION(SOFTMAX), {"T F; I > T", kReals, 4}, LowerSoftmax},
    {NNFERRY_OPERATION(LOG_SOFTMAX), {"T F I > T", kFloats}, LowerLogSoftmax},
    {NNFERRY_OPERATION(L2_NORMALIZATION), {"T; I > T", kReals, 4}, LowerL2Normalization},
    {NNFERRY_OPERATION(LOCAL_RESPONSE_NORMALIZATION),
     {"T I FFF; I > T", kFloats, 4},
     LowerLocalResponseNorm},
    {NNFERRY_OPERATION(MEAN), {"T i I > T", kReals, 4}, LowerReduce<Total::kMean>},
    {NNFERRY_OPERATION(REDUCE_SUM), {"T i B > T", kFloats, 4}, LowerReduce<Total::kSum>},
    {NNFERRY_OPERATION(REDUCE_PROD), {"T i B > T", kFloats, 4}, LowerReduce<Total::kProduct>},
    {NNFERRY_OPERATION(REDUCE_MAX), {"T i B > T", kReals, 4}, LowerReduce<Total::kMax>},
    {NNFERRY_OPERATION(REDUCE_MIN), {"T i B > T", kReals, 4}, LowerReduce<Total::kMin>},
    {NNFERRY_OPERATION(REDUCE_ANY), {"T i B > T", kBools, 4}, LowerReduce<Total::kMax>},
    {NNFERRY_OPERATION(REDUCE_ALL), {"T i B > T", kBools, 4}, LowerReduce<Total::kMin>},
    {NNFERRY_OPERATION(ARGMAX), {"T I > i", kNumbers}, LowerArgReduce<ArgReduce::Kind::kMax>},
    {NNFERRY_OPERATION(ARGMIN), {"T I > i", kNumbers}, LowerArgReduce<ArgReduce::Kind::kMin>},
    {NNFERRY_OPERATION(TOPK_V2), {"T I > T i", kNumbers}, LowerTopK},

    {NNFERRY_OPERATION(BATCH_MATMUL), {"TT B?B? > T", kFloats | kSigned | kInts}, LowerBatchMatMul},
    {NNFERRY_OPERATION(RANDOM_MULTINOMIAL), {"T I i > i", kFloats}, LowerMultinomial},
    {NNFERRY_OPERATION(LSH_PROJECTION),
     {"T U T? I > i", kFloats, kAnyRank, kFloats | kInts | kUnsigned},
     LowerLshProjection},
};

}  // namespace

std::span<const Rule> ArithmeticRules() { return kRules; }

}  // namespace nnferry::nnapi
