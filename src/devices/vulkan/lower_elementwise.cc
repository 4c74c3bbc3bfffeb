// Each elementwise node is a stage of an epilogue: of the dispatch that computes one of its
// operands where it can be, and otherwise of a map.
#include <algorithm>
#include <cmath>
#include <limits>

#include "devices/vulkan/lowering.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/elements.h"
#include "ops/lookup.h"
#include "ops/select.h"
#include "ops/unary.h"

namespace nnferry::vulkan {
namespace {

// A function of the value that is in registers, and perhaps of an operand.
struct Function {
  int op;
  Clamp clamp;
  float alpha = 0;
  bool ignores_quantization = false;
  bool swaps = false;  // The operand comes first.
};

StridedRead Broadcasting(const Shape& from, const Shape& to) {
  return {0, to, BroadcastStrides(from, to)};
}

Status CheckOperands(const Lowering& lowering, const Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const TensorType& type = lowering.type(node.inputs[i]);
    NNF_TRY(CheckNotInt64(fmt::format("input {}", i), type));
    if (type.is_per_channel() || (type.is_quantized() && type.element_size() > 2)) {
      return Unsupported("input {} is {}", i, type.ToString());
    }
  }
  return CheckNotInt64("the output", lowering.type(node.outputs[0]));
}

void SetIntegerRange(Stage& stage, DataType type, Clamp clamp) {
  VisitInteger(type, [&]<typename T>(T) {
    const auto least = static_cast<double>(std::numeric_limits<T>::min());
    const auto greatest = static_cast<double>(std::numeric_limits<T>::max());
    stage.type_least = static_cast<int>(least);
    stage.type_mask = static_cast<int>(static_cast<uint32_t>(greatest - least));
    stage.least = static_cast<int>(std::clamp<double>(clamp.min, least, greatest));
    stage.greatest = static_cast<int>(std::clamp<double>(clamp.max, least, greatest));
  });
}

// A dispatch that has one of the node's inputs in registers, for each element of its output.
class Chain {
 public:
  // That input is one of those from `first` on.
  Chain(Lowering& lowering, const Node& node, size_t first, int stages)
      : lowering_(lowering),
        node_(node),
        shape_(lowering.shape(node.outputs[0])),
        held_(first),
        dispatch_(Start(stages)) {}

  size_t held() const { return held_; }

  void Append(const Function& function, const TensorType* operand = nullptr) {
    const auto seen = [&](const TensorType& type) {
      return function.ignores_quantization ? TensorType{type.data_type} : type;
    };
    const auto scale = [](const TensorType& type) {
      return type.is_quantized() ? type.scale() : 1;
    };
    const TensorType from = seen(lowering_.type(node_.inputs[held_]));
    const TensorType to = seen(lowering_.type(node_.outputs[0]));
    Stage& stage = dispatch_.common.stages[dispatch_.stages];
    stage = {.rounding = RoundingOf(to, function.clamp),
             .scale = scale(from),
             .zero_point = ZeroPointOf(from),
             .operand_scale = operand != nullptr ? scale(*operand) : 1,
             .operand_zero_point = operand != nullptr ? ZeroPointOf(*operand) : 0,
             .alpha = function.alpha};
    if (DomainOf(to) == kIntegerDomain) SetIntegerRange(stage, to.data_type, function.clamp);
    Field(kOpField) = function.op;
    Field(kSwapField) = function.swaps;
    // Fewer distinct constants make fewer pipelines.
    if (function.op != kLookupOp && function.op != kConditionOp && function.op != kSelectOp) {
      Field(kFromField) = DomainOf(from);
      Field(kToField) = DomainOf(to);
    }
    ++dispatch_.stages;
  }

  // With another input of the node as its operand, which is read as if it had this shape.
  void Append(const Function& function, size_t input, const Shape& shape) {
    const IndexMap map = MapOf(Broadcasting(shape, shape_));
    const bool is_scalar = map.rank == 1 && map.axes[0].stride == 0;
    dispatch_.common.maps[kKernelMaps + dispatch_.stages] = map;
    Field(kRankField) = map.rank;
    Field(kAccessField) =
        dispatch_.constants[kWideId] != 0 || is_scalar ? AccessOf(map) : kEachAccess;
    ReadOperand(lowering_.BlockOf(node_.inputs[input]));
    Append(function, &lowering_.type(node_.inputs[input]));
  }

  void ReadOperand(BlockId block) {
    lowering_.Read(dispatch_, kKernelSlots + dispatch_.stages, block);
  }

  Status Complete() && { return lowering_.Complete(std::move(dispatch_)); }

 private:
  Dispatch Start(int stages) {
    for (size_t i = held_; i < node_.inputs.size(); ++i) {
      if (lowering_.shape(node_.inputs[i]).elements() != shape_.elements()) continue;
      if (std::optional<Dispatch> writer = lowering_.TakeWriter(node_.inputs[i], stages)) {
        held_ = i;
        writer->operation.kernel += fmt::format(" + {}", node_.op->name());
        return *std::move(writer);
      }
    }
    const TensorId input = node_.inputs[held_];
    return lowering_.Walking(lowering_.BlockOf(input),
                             Broadcasting(lowering_.shape(input), shape_));
  }

  int32_t& Field(int field) {
    return dispatch_.constants[kStageIds + dispatch_.stages * kStageFields + field];
  }

  Lowering& lowering_;
  const Node& node_;
  Shape shape_;
  size_t held_;
  Dispatch dispatch_;
};

Status LowerFunction(Lowering& lowering, const Node& node, Function function) {
  NNF_TRY(CheckOperands(lowering, node));
  Chain chain(lowering, node, 0, 1);
  if (node.inputs.size() == 1) {
    chain.Append(function);
  } else {
    const size_t other = 1 - chain.held();
    function.swaps = function.swaps != (other == 0);
    chain.Append(function, other, lowering.shape(node.inputs[other]));
  }
  return std::move(chain).Complete();
}

struct UnaryShader {
  UnaryKind kind;
  int op;
  bool is_exact;  // Otherwise a quantised result could be a step from the reference's.
};

constexpr UnaryShader kUnaryShaders[] = {
    {UnaryKind::kIdentity, kIdentityOp, true},
    {UnaryKind::kAbs, kAbsOp, true},
    {UnaryKind::kNegate, kNegateOp, true},
    {UnaryKind::kLeakyRelu, kLeakyReluOp, true},
    {UnaryKind::kFloor, kFloorOp, true},
    {UnaryKind::kCeil, kCeilOp, true},
    {UnaryKind::kRound, kRoundOp, true},
    {UnaryKind::kSign, kSignOp, true},
    {UnaryKind::kNot, kNotOp, true},
    {UnaryKind::kSqrt, kSqrtOp, false},
    {UnaryKind::kRsqrt, kRsqrtOp, false},
    {UnaryKind::kExp, kExpOp, false},
    {UnaryKind::kLogistic, kLogisticOp, false},
    {UnaryKind::kTanh, kTanhOp, false},
    {UnaryKind::kGelu, kGeluOp, false},
    {UnaryKind::kGeluTanh, kGeluTanhOp, false},
    {UnaryKind::kHardSwish, kHardSwishOp, false},
    {UnaryKind::kSilu, kSiluOp, false},
    {UnaryKind::kElu, kEluOp, false},
    {UnaryKind::kLog, kLogOp, false},
    {UnaryKind::kErf, kErfOp, false},
    {UnaryKind::kSoftplus, kSoftplusOp, false},
};

int OpOf(BinaryKind kind, bool is_real) {
  switch (kind) {
    case BinaryKind::kAdd:
      return kAddOp;
    case BinaryKind::kSubtract:
      return kSubtractOp;
    case BinaryKind::kMultiply:
      return kMultiplyOp;
    case BinaryKind::kDivide:
      return kDivideOp;
    case BinaryKind::kFloorDivide:
      return kFloorDivideOp;
    case BinaryKind::kMaximum:
    case BinaryKind::kOr:
      return kMaximumOp;
    case BinaryKind::kMinimum:
    case BinaryKind::kAnd:
      return kMinimumOp;
    case BinaryKind::kSquaredDifference:
      return kSquaredDifferenceOp;
    case BinaryKind::kPrelu:
      return kPreluOp;
    case BinaryKind::kFloorMod:
      return is_real ? kNoOp : kFloorModOp;
    default:
      return kNoOp;
  }
}

bool MayBeZero(const Input& integers) {
  if (integers.data == nullptr) return true;
  std::vector<int64_t> values(integers.shape.elements());
  Load(integers, {}, values);
  return std::ranges::count(values, 0) > 0;
}

Failure NoShader(const Node& node, const TensorType& type) {
  return Unsupported("there is no shader for {} of {}", node.op->name(), type.ToString());
}

}  // namespace

Status Lower(Lowering& lowering, const Node& node, const Unary& op) {
  const TensorType& type = lowering.type(node.inputs[0]);
  const UnaryShader* found = std::ranges::find(kUnaryShaders, op.kind, &UnaryShader::kind);
  if (found == std::end(kUnaryShaders) || (type.is_quantized() && !found->is_exact)) {
    return NoShader(node, type);
  }
  return LowerFunction(lowering, node, {found->op, op.clamp, op.alpha});
}

Status Lower(Lowering& lowering, const Node& node, const Binary& op) {
  const TensorType& type = lowering.type(node.inputs[0]);
  const int code = OpOf(op.kind, IsReal(type));
  if (code == kNoOp) return NoShader(node, type);
  const bool divides = code == kDivideOp || code == kFloorDivideOp || code == kFloorModOp;
  if (divides && !IsReal(type) && MayBeZero(lowering.graph().InputsOf(node)[1])) {
    return Unsupported("input 1 is an integer divisor that may be zero");
  }
  return LowerFunction(lowering, node, {code, op.clamp});
}

Status Lower(Lowering& lowering, const Node& node, const Lookup& op) {
  Chain chain(lowering, node, 0, 1);
  const int format = FormatOf(lowering.type(node.outputs[0]).data_type);
  chain.ReadOperand(lowering.AddConstant(Buffer::CopyOf(op.table), format));
  chain.Append({kLookupOp});
  return std::move(chain).Complete();
}

Status Lower(Lowering& lowering, const Node& node, const Convert& /*op*/) {
  return LowerFunction(lowering, node, {kIdentityOp});
}

Status Lower(Lowering& lowering, const Node& node, const Cast& /*op*/) {
  return LowerFunction(lowering, node, {.op = kIdentityOp, .ignores_quantization = true});
}

Status Lower(Lowering& lowering, const Node& node, const Compare& op) {
  using enum Compare::Kind;
  const int code = op.kind == kEqual                         ? kEqualOp
                   : op.kind == kNotEqual                    ? kNotEqualOp
                   : op.kind == kLess || op.kind == kGreater ? kLessOp
                                                             : kLessEqualOp;
  return LowerFunction(lowering, node,
                       {.op = code, .swaps = op.kind == kGreater || op.kind == kGreaterEqual});
}

Status Lower(Lowering& lowering, const Node& node, const Select& op) {
  NNF_TRY(CheckOperands(lowering, node));
  Shape condition = lowering.shape(node.inputs[0]);
  if (op.condition_picks_rows && condition.rank() == 1) {
    while (condition.rank() < lowering.shape(node.outputs[0]).rank()) condition.push_back(1);
  }
  Chain chain(lowering, node, 1, 2);
  const size_t other = 3 - chain.held();
  chain.Append({.op = kConditionOp, .ignores_quantization = true}, 0, condition);
  chain.Append({.op = kSelectOp, .ignores_quantization = true, .swaps = other == 1}, other,
               lowering.shape(node.inputs[other]));
  return std::move(chain).Complete();
}

}  // namespace nnferry::vulkan
