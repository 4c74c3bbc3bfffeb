#include "frontends/mindspore/rules.h"

#include "frontends/mindspore/variants.h"
#include "frontends/primitives/rules.h"

namespace nnferry::mindspore {
namespace {

using format::Kind;
using nnrt::Role;
using primitives::RuleOf;
using enum Field::Type;

constexpr size_t kAny = std::numeric_limits<size_t>::max();
constexpr Field kFused{kActivation, Role::kActivation};
constexpr Field kPadding{kPadMode, Role::kPadMode};

// NOLINTNEXTLINE(readability-function-size): it is one table.
std::vector<Rule> AllRules() {
  const std::vector<Field> pool{{kLongs, Role::kKernel},  {kLongs, Role::kStrides},
                                {kLongs, Role::kPadList}, kPadding,
                                {kByte, Role::kRoundUp},  {},
                                {kByte, Role::kGlobal},   kFused};
  const std::vector<Field> blocks{{kLongs, Role::kBlock}, {kRows, Role::kPadList}};
  // clang-format off
  return {
    {Kind::Abs, RuleOf(OH_NN_OPS_ABS)},
    {Kind::Activation, &LowerActivation, {1, 1}, {{kByte, Role::kMode}, {kFloat, Role::kAlpha},
     {kFloat, Role::kMin}, {kFloat, Role::kMax}, {kByte, Role::kApproximate}}},
    {Kind::AddFusion, RuleOf(OH_NN_OPS_ADD), {2, 2}, {kFused}},
    {Kind::All, RuleOf(OH_NN_OPS_ALL), {1, 2}, {{kLong, Role::kKeepDims}}},
    {Kind::ArgMaxFusion, RuleOf(OH_NN_OPS_ARG_MAX), {1, 1}, {{kLong, Role::kAxis},
     {kLong, Role::kTopK, 1}, {kByte, Role::kKeepDims}, {kByte, Role::kOutputValues}}, {1, 2}},
    {Kind::ArgMinFusion, &LowerArgMin, {1, 1}, {{kLong, Role::kAxis}, {kLong, Role::kTopK, 1},
     {kByte, Role::kKeepDims}, {kByte, Role::kOutputValues}}, {1, 2}},
    {Kind::Assert, RuleOf(OH_NN_OPS_ASSERT), {2, 2}},
    {Kind::AvgPoolFusion, RuleOf(OH_NN_OPS_AVG_POOL), {1, 1}, pool},
    {Kind::BatchNorm, &LowerBatchNorm, {3, 3}, {{kFloat, Role::kEpsilon}}},
    {Kind::BatchToSpace, RuleOf(OH_NN_OPS_BATCH_TO_SPACE_ND), {1, 3}, blocks},
    {Kind::BatchToSpaceND, RuleOf(OH_NN_OPS_BATCH_TO_SPACE_ND), {1, 3}, blocks},
    {Kind::BiasAdd, RuleOf(OH_NN_OPS_BIAS_ADD), {2, 2}},
    {Kind::BroadcastTo, RuleOf(OH_NN_OPS_BROADCAST_TO), {1, 2}, {{kLongs, Role::kShape}}},
    {Kind::Cast, RuleOf(OH_NN_OPS_CAST), {1, 2}},
    {Kind::Ceil, RuleOf(OH_NN_OPS_CEIL)},
    {Kind::Clip, RuleOf(OH_NN_OPS_CLIP), {1, 1}, {{kFloat, Role::kMax}, {kFloat, Role::kMin}}},
    {Kind::Concat, RuleOf(OH_NN_OPS_CONCAT), {1, kAny}, {{kLong, Role::kAxis}}},
    {Kind::ConstantOfShape, RuleOf(OH_NN_OPS_CONSTANT_OF_SHAPE), {1, 1}, {{},
     {kFloats, Role::kValue}}},
    {Kind::Conv2DFusion, &LowerConv, {2, 3}, {{}, {}, {kLongs, Role::kStrides},
     {kLongs, Role::kDilations}, kPadding, {kLongs, Role::kPadList}, {}, {}, {}, {}, kFused}},
    {Kind::Conv2dTransposeFusion, &LowerTransposeConv, {2, 3}, {{}, {}, {kLongs, Role::kStrides},
     {kLongs, Role::kDilations}, kPadding, {}, {kLongs, Role::kPadList}, {}, {kLong, Role::kGroups},
     {}, {}, kFused, {kLongs, Role::kOutputPaddings}}},
    {Kind::Cos, RuleOf(OH_NN_OPS_COS)},
    {Kind::Crop, &LowerCrop, {2, 2}, {{kLong, Role::kAxis}, {kLongs, Role::kOffsets}}},
    {Kind::DepthToSpace, RuleOf(OH_NN_OPS_DEPTH_TO_SPACE), {1, 1}, {{kLong, Role::kBlock}, {},
     {kBlockOrder, Role::kMode}}},
    {Kind::DetectionPostProcess, RuleOf(OH_NN_OPS_DETECTION_POST_PROCESS), {3, 3}, {{}, {},
     {kFloats, Role::kScale}, {kFloat, Role::kIouThreshold}, {kFloat, Role::kScoreThreshold},
     {kLong, Role::kDetections}, {kLong, Role::kDetectionsPerClass},
     {kLong, Role::kClassesPerDetection}, {kLong, Role::kClasses}, {kByte, Role::kRegularNms}}, {4,
     4}},
    {Kind::DivFusion, RuleOf(OH_NN_OPS_DIV), {2, 2}, {kFused}},
    {Kind::Eltwise, RuleOf(OH_NN_OPS_ELTWISE), {2, 2}, {{kByte, Role::kMode}}},
    {Kind::Elu, &LowerElu, {1, 1}, {{kFloat, Role::kAlpha}}},
    {Kind::Equal, RuleOf(OH_NN_OPS_EQUAL), {2, 2}},
    {Kind::Erf, RuleOf(OH_NN_OPS_ERF)},
    {Kind::ExpFusion, RuleOf(OH_NN_OPS_EXP), {1, 1}, {{kFloat, Role::kBase, -1},
     {kFloat, Role::kScale, 1}, {kFloat, Role::kShift}}},
    {Kind::ExpandDims, RuleOf(OH_NN_OPS_EXPAND_DIMS), {2, 2}},
    {Kind::Fill, RuleOf(OH_NN_OPS_FILL), {2, 2}},
    {Kind::Flatten, RuleOf(OH_NN_OPS_FLATTEN), {1, 1}, {{kLong, Role::kAxis, 1}}},
    {Kind::Floor, RuleOf(OH_NN_OPS_FLOOR)},
    {Kind::FloorDiv, &LowerFloorDiv, {2, 2}},
    {Kind::FloorMod, &LowerFloorMod, {2, 2}},
    {Kind::FullConnection, RuleOf(OH_NN_OPS_FULL_CONNECTION), {2, 3}, {{}, {kByte, Role::kUseAxis},
     {kLong, Role::kAxis}, kFused}},
    {Kind::FusedBatchNorm, RuleOf(OH_NN_OPS_BATCH_NORM), {5, 5}, {{kFloat, Role::kEpsilon, 1e-4F}}},
    {Kind::Gather, RuleOf(OH_NN_OPS_GATHER), {3, 3}},
    {Kind::GatherNd, RuleOf(OH_NN_OPS_GATHER_ND), {2, 2}},
    {Kind::Greater, RuleOf(OH_NN_OPS_GREATER), {2, 2}},
    {Kind::GreaterEqual, RuleOf(OH_NN_OPS_GREATER_EQUAL), {2, 2}},
    {Kind::InstanceNorm, RuleOf(OH_NN_OPS_INSTANCE_NORM), {3, 3}, {{kFloat, Role::kEpsilon}}},
    {Kind::L2NormalizeFusion, &LowerL2Normalise, {1, 1}, {{kLongs, Role::kAxis},
     {kFloat, Role::kEpsilon}, kFused}},
    {Kind::LRN, RuleOf(OH_NN_OPS_LRN), {1, 1}, {{kLong, Role::kRadius}, {kFloat, Role::kBias},
     {kFloat, Role::kAlpha}, {kFloat, Role::kBeta}}},
    {Kind::LSTM, &LowerLstm, {6, 6}, {{kByte, Role::kBidirectional}, {}, {}, {},
     {}, {}, {}, {kFloat, Role::kZoneoutCell}, {kFloat, Role::kZoneoutHidden},
     {kLong, Role::kProjectionSize}}, {3, 3}},
    {Kind::LayerNormFusion, RuleOf(OH_NN_OPS_LAYER_NORM), {1, 3}, {{kLong, Role::kAxis},
     {kFloat, Role::kEpsilon, 1e-5F}}},
    {Kind::LeakyRelu, RuleOf(OH_NN_OPS_LEAKY_RELU), {1, 1}, {{kFloat, Role::kAlpha}}},
    {Kind::Less, RuleOf(OH_NN_OPS_LESS), {2, 2}},
    {Kind::LessEqual, RuleOf(OH_NN_OPS_LESS_EQUAL), {2, 2}},
    {Kind::Log, RuleOf(OH_NN_OPS_LOG)},
    {Kind::LogSoftmax, RuleOf(OH_NN_OPS_LOG_SOFTMAX), {1, 1}, {{kLong, Role::kAxis}}},
    {Kind::LogicalAnd, RuleOf(OH_NN_OPS_LOGICAL_AND), {2, 2}},
    {Kind::LogicalNot, RuleOf(OH_NN_OPS_LOGICAL_NOT)},
    {Kind::LogicalOr, RuleOf(OH_NN_OPS_LOGICAL_OR), {2, 2}},
    {Kind::MatMulFusion, RuleOf(OH_NN_OPS_MATMUL), {2, 3}, {{kByte, Role::kTransposeA},
     {kByte, Role::kTransposeB}, kFused}},
    {Kind::MaxPoolFusion, RuleOf(OH_NN_OPS_MAX_POOL), {1, 1}, pool},
    {Kind::Maximum, RuleOf(OH_NN_OPS_MAXIMUM), {2, 2}},
    {Kind::Minimum, RuleOf(OH_NN_OPS_MINIMUM), {2, 2}},
    {Kind::Mod, RuleOf(OH_NN_OPS_MOD), {2, 2}},
    {Kind::MulFusion, RuleOf(OH_NN_OPS_MUL), {2, 2}, {kFused}},
    {Kind::Neg, RuleOf(OH_NN_OPS_NEG)},
    {Kind::NotEqual, RuleOf(OH_NN_OPS_NOT_EQUAL), {2, 2}},
    {Kind::OneHot, RuleOf(OH_NN_OPS_ONE_HOT), {4, 4}, {{kLong, Role::kAxis}}},
    {Kind::PReLUFusion, RuleOf(OH_NN_OPS_PRELU), {2, 2}},
    {Kind::PadFusion, RuleOf(OH_NN_OPS_PAD), {2, 3}, {{}, {kByte, Role::kMode},
     {kFloat, Role::kValue}}},
    {Kind::PowFusion, RuleOf(OH_NN_OPS_POW), {2, 2}, {{kFloat, Role::kScale, 1},
     {kFloat, Role::kShift}}},
    {Kind::QuantDTypeCast, RuleOf(OH_NN_OPS_QUANT_DTYPE_CAST), {1, 1}, {{}, {},
     {kLong, Role::kAxis}}},
    {Kind::Range, RuleOf(OH_NN_OPS_RANGE), {0, 3}, {{}, {kLong, Role::kStart},
     {kLong, Role::kLimit}, {kLong, Role::kDelta, 1}}},
    {Kind::Rank, RuleOf(OH_NN_OPS_RANK)},
    {Kind::RealDiv, RuleOf(OH_NN_OPS_DIV), {2, 2}},
    {Kind::Reciprocal, RuleOf(OH_NN_OPS_RECIPROCAL)},
    {Kind::ReduceFusion, &LowerReduce, {1, 2}, {{kByte, Role::kKeepDims}, {kByte, Role::kMode},
     {kByte, Role::kToEnd}, {kFloat, Role::kCoefficient}}},
    {Kind::Reshape, RuleOf(OH_NN_OPS_RESHAPE), {2, 2}},
    {Kind::Resize, &LowerResize, {1, 2}, {{}, {kByte, Role::kMode}, {kLong, Role::kHeight},
     {kLong, Role::kWidth}, {kByte, Role::kPreserveAspectRatio}, {kByte, Role::kCoordinates}}},
    {Kind::Round, RuleOf(OH_NN_OPS_ROUND)},
    {Kind::Rsqrt, RuleOf(OH_NN_OPS_RSQRT)},
    {Kind::ScaleFusion, RuleOf(OH_NN_OPS_SCALE), {2, 3}, {{kLong, Role::kAxis}, kFused}},
    {Kind::ScatterNd, RuleOf(OH_NN_OPS_SCATTER_ND), {3, 3}},
    {Kind::Select, RuleOf(OH_NN_OPS_SELECT), {3, 3}},
    {Kind::Shape, RuleOf(OH_NN_OPS_SHAPE)},
    {Kind::Sin, RuleOf(OH_NN_OPS_SIN)},
    {Kind::SliceFusion, RuleOf(OH_NN_OPS_SLICE), {3, 3}, {{kLongs, Role::kAxis}}},
    {Kind::Softmax, RuleOf(OH_NN_OPS_SOFTMAX), {1, 1}, {{kLongs, Role::kAxis}}},
    {Kind::SpaceToBatch, RuleOf(OH_NN_OPS_SPACE_TO_BATCH_ND), {1, 3}, blocks},
    {Kind::SpaceToBatchND, RuleOf(OH_NN_OPS_SPACE_TO_BATCH_ND), {1, 3}, blocks},
    {Kind::SpaceToDepth, RuleOf(OH_NN_OPS_SPACE_TO_DEPTH), {1, 1}, {{kLong, Role::kBlock}}},
    {Kind::SparseToDense, &LowerSparseToDense, {4, 4}},
    {Kind::Split, RuleOf(OH_NN_OPS_SPLIT), {1, 1}, {{kLong, Role::kCount}, {kLongs, Role::kSizes},
     {kLong, Role::kAxis}}, {1, kAny}},
    {Kind::Sqrt, RuleOf(OH_NN_OPS_SQRT)},
    {Kind::Square, RuleOf(OH_NN_OPS_SQUARE)},
    {Kind::SquaredDifference, RuleOf(OH_NN_OPS_SQUARED_DIFFERENCE), {2, 2}},
    {Kind::Squeeze, RuleOf(OH_NN_OPS_SQUEEZE), {1, 2}, {{kLongs, Role::kAxis}}},
    {Kind::Stack, RuleOf(OH_NN_OPS_STACK), {1, kAny}, {{kLong, Role::kAxis}}},
    {Kind::StridedSlice, RuleOf(OH_NN_OPS_STRIDED_SLICE), {4, 5}, {{kLong, Role::kBeginMask},
     {kLong, Role::kEndMask}, {kLong, Role::kEllipsisMask}, {kLong, Role::kNewAxisMask},
     {kLong, Role::kShrinkAxisMask}}},
    {Kind::SubFusion, RuleOf(OH_NN_OPS_SUB), {2, 2}, {kFused}},
    {Kind::TileFusion, RuleOf(OH_NN_OPS_TILE), {2, 2}, {{kLongs, Role::kAxis}}},
    {Kind::TopKFusion, RuleOf(OH_NN_OPS_TOP_K), {2, 2}, {{}, {kLong, Role::kAxis}}, {2, 2}},
    {Kind::Transpose, RuleOf(OH_NN_OPS_TRANSPOSE), {2, 2}},
    {Kind::Unsqueeze, RuleOf(OH_NN_OPS_UNSQUEEZE), {1, 1}, {{kLongs, Role::kAxis}}},
    {Kind::Unstack, RuleOf(OH_NN_OPS_UNSTACK), {1, 1}, {{kLong, Role::kAxis}}, {1, kAny}},
    {Kind::Where, RuleOf(OH_NN_OPS_WHERE), {3, 3}},
  };
  // clang-format on
}

}  // namespace

const Rule* FindRule(Kind kind) {
  static const std::vector<Rule> rules = AllRules();
  const auto found = std::ranges::find(rules, kind, &Rule::kind);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace nnferry::mindspore
