#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "abi/nnrt/model.h"
#include "base/error.h"

namespace nnferry::nnrt {

// What a parameter means. Each operation has its own tag for it.
enum class Role {
  kActivation,
  kAlpha,
  kApproximate,
  kAxis,
  kBase,
  kBeginMask,
  kBeta,
  kBias,
  kBidirectional,
  kBlock,
  kClasses,
  kClassesPerDetection,
  kCoefficient,
  kCoordinates,
  kCount,
  kDelta,
  kDescending,
  kDetections,
  kDetectionsPerClass,
  kDilations,
  kDirections,
  kEllipsisMask,
  kEndMask,
  kEpsilon,
  kGlobal,
  kGroups,
  kHasBias,
  kHeight,
  kIouThreshold,
  kKeepDims,
  kKernel,
  kLayers,
  kLimit,
  kMax,
  kMin,
  kMode,
  kNewAxisMask,
  kOffsets,
  kOutputPaddings,
  kOutputValues,
  kPadList,
  kPadMode,
  kPreserveAspectRatio,
  kProjectionSize,
  kRadius,
  kRegularNms,
  kRoundUp,
  kScale,
  kScoreThreshold,
  kShape,
  kShift,
  kShrinkAxisMask,
  kSizes,
  kSourceType,
  kStart,
  kStrides,
  kTargetType,
  kToEnd,
  kTopK,
  kTransposeA,
  kTransposeB,
  kUseAxis,
  kValue,
  kWidth,
  kZoneoutCell,
  kZoneoutHidden,
  // It follows from the operands, or changes no result.
  kUnused,
};

enum PadMode : int64_t { kPadSame = 0, kPadValid = 1 };
enum PaddingMode : int64_t { kPadConstant = 0, kPadReflect = 1, kPadSymmetric = 2 };
enum Coordinates : int64_t { kAsymmetric = 0, kAlignCorners = 1, kHalfPixel = 2 };

// One operation's parameters. An empty list is the same as none.
class Parameters {
 public:
  Parameters& Set(Role role, std::vector<int64_t> values);
  Parameters& SetFloats(Role role, std::vector<float> values);

  bool Has(Role role) const { return !Ints(role).empty() || !Floats(role).empty(); }
  std::span<const int64_t> Ints(Role role) const;
  std::span<const float> Floats(Role role) const;
  int64_t Int(Role role, int64_t fallback = 0) const;
  float Float(Role role, float fallback = 0) const;
  bool Flag(Role role) const { return Int(role) != 0; }

 private:
  std::map<Role, std::vector<int64_t>> ints_;
  std::map<Role, std::vector<float>> floats_;
};

// Checks the tags, types, lengths and ranges of the operation's parameter tensors, and reads them.
Result<Parameters> ReadParameters(const Model& model, const Operation& operation);

// The tensors that tell an operation these parameters.
std::vector<ModelTensor> WriteParameters(OH_NN_OperationType type, const Parameters& parameters);

}  // namespace nnferry::nnrt
