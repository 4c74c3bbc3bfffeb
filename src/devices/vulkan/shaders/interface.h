// What the host and the shaders agree on. This file is both C++ and GLSL. Its structures hold no
// array of scalars, so that C++ lays them out as std140 does. Those that are hashed name their
// padding, so that it is zero.
#ifdef __cplusplus
#pragma once
#define NNFERRY_BLOCK struct alignas(16)
namespace nnferry::vulkan {
#else
#define NNFERRY_BLOCK struct
#endif

// Every shader has the same bindings. The inputs are an array of slots: the kernel's own, and then
// one for each stage of the epilogue.
const int kParametersBinding = 0;
const int kInputsBinding = 1;
const int kOutputBinding = 2;
const int kSideOutputBinding = 3;
const int kKernelSlots = 4;
const int kStages = 3;
const int kSlots = kKernelSlots + kStages;

// How a tensor lies in memory. In registers each element is a word: a float32 or an int32.
const int kWordFormat = 0;
const int kUint8Format = 1;
const int kInt8Format = 2;
const int kInt16Format = 3;
const int kUint16Format = 4;
const int kInt64Format = 5;  // Only for indices. Other int64 tensors move as pairs of words.
const int kHalfFormat = 6;
const int kSaturatedHalfFormat = 7;  // A float32 tensor under allow_fp16: finite values stay so.

// What a word means.
const int kFloatDomain = 0;
const int kHalfDomain = 1;  // A float32 that a float16 can hold.
const int kQuantizedDomain = 2;
const int kIntegerDomain = 3;
const int kBoolDomain = 4;

// How four neighbouring elements are read.
const int kEachAccess = 0;
const int kQuadAccess = 1;
const int kSameAccess = 2;  // They are one element.
const int kUnitAccess = 3;  // With the rest of a product's unit.

// What a stage of the epilogue does. Those from kAddOp on have a second operand.
const int kNoOp = 0;
const int kIdentityOp = 1;
const int kLookupOp = 2;
const int kAbsOp = 3;
const int kNegateOp = 4;
const int kSqrtOp = 5;
const int kRsqrtOp = 6;
const int kExpOp = 7;
const int kLogisticOp = 8;
const int kTanhOp = 9;
const int kGeluOp = 10;
const int kGeluTanhOp = 11;
const int kHardSwishOp = 12;
const int kSiluOp = 13;
const int kLeakyReluOp = 14;
const int kEluOp = 15;
const int kFloorOp = 16;
const int kCeilOp = 17;
const int kRoundOp = 18;
const int kSignOp = 19;
const int kLogOp = 20;
const int kErfOp = 21;
const int kSoftplusOp = 22;
const int kNotOp = 23;
const int kAddOp = 32;
const int kSubtractOp = 33;
const int kMultiplyOp = 34;
const int kDivideOp = 35;
const int kFloorDivideOp = 36;
const int kMaximumOp = 37;
const int kMinimumOp = 38;
const int kSquaredDifferenceOp = 39;
const int kPreluOp = 40;
const int kFloorModOp = 41;
const int kConditionOp = 48;  // Keeps its operand for the kSelectOp that follows.
const int kSelectOp = 49;
const int kLessOp = 50;
const int kLessEqualOp = 51;
const int kEqualOp = 52;
const int kNotEqualOp = 53;

// How a reduction or a pool combines elements.
const int kSumFold = 0;
const int kMeanFold = 1;
const int kMaxFold = 2;
const int kMinFold = 3;
const int kArgMaxFold = 4;
const int kArgMinFold = 5;

// What the rows shader computes.
const int kSoftmaxRows = 0;
const int kByteSoftmaxRows = 1;
const int kLayerNormRows = 2;

// The arithmetic of a product. Its operands are read in units of 16 bytes along the depth.
const int kFloatForm = 0;
const int kHalfForm = 1;
const int kQuantizedForm = 2;
const int kDynamicRangeForm = 3;

// Where a product's rows come from.
const int kMatrixRows = 0;
const int kWindowRows = 1;
const int kPhaseRows = 2;  // Each matrix of the batch is one phase of a transposed convolution.

// Specialisation constants. Sizes are parameters instead, so that layers share pipelines.
const int kThreadsId = 0;
const int kOutputFormatId = 1;
const int kWideId = 2;  // The output is written in aligned quads.
const int kKindId = 3;
const int kDomainId = 4;
const int kAccessId = 5;
const int kRankId = 6;
const int kLanesId = 7;
const int kFormId = 8;
const int kSplitId = 9;
const int kBiasId = 10;
const int kRowSumsId = 11;
const int kThreadRowsId = 12;
const int kThreadQuadsId = 13;
const int kStepUnitsId = 14;
const int kTapsId = 15;
const int kStrideId = 16;
const int kPixelsId = 17;
const int kLanesAdjoinId = 18;
const int kFormatIds = 19;  // One for each slot.
const int kStageIds = kFormatIds + kSlots;
// Each stage has these, from kStageIds + stage * kStageFields.
const int kOpField = 0;
const int kFromField = 1;
const int kToField = 2;
const int kAccessField = 3;
const int kRankField = 4;
const int kSwapField = 5;
const int kStageFields = 6;
const int kConstantCount = kStageIds + kStages * kStageFields;

// A length, with what divides by it in a multiplication, and a distance between its elements.
NNFERRY_BLOCK Axis {
  int size;
  int magic;
  int shift;
  int stride;
};

// Maps an index to an offset. The innermost axis comes first.
const int kMostAxes = 8;
NNFERRY_BLOCK IndexMap {
  int rank;
  int offset;
  int unused_0, unused_1;
  Axis axes[kMostAxes];
};

// A float is limited to [low, high]. A quantised value is first scaled, and is then rounded.
NNFERRY_BLOCK Rounding {
  float inverse_scale;
  float low;
  float high;
  int zero_point;
};

NNFERRY_BLOCK Stage {
  Rounding rounding;
  float scale;
  int zero_point;
  float operand_scale;
  int operand_zero_point;
  // A plain integer wraps into [type_least, type_least + type_mask], and is then limited.
  int type_least;
  int type_mask;
  int least;
  int greatest;
  float alpha;
  int unused_0, unused_1, unused_2;
};

// The parameters of every shader begin with these.
const int kKernelMaps = 2;
NNFERRY_BLOCK CommonParameters {
  IndexMap maps[kKernelMaps + kStages];
  Stage stages[kStages];
  Rounding rounding;  // Of the kernel's own result.
  int elements;       // Of the output.
  int items;          // The invocations, or the workgroups, that have work.
  int unused_0, unused_1;
};

NNFERRY_BLOCK Slide {
  Axis outputs;
  int inputs;
  int taps;
  int stride;
  int dilation;
  int pad_before;
};

// How a filter's taps along one axis are dealt to the phases of a transposed convolution.
NNFERRY_BLOCK Phases {
  Axis count;
  int crop;
  int outputs;
  int filter_taps;
  int unused;
};

// A product's depth: for each tap, its channels rounded up to whole quads.
NNFERRY_BLOCK Depth {
  Axis quads;
  Axis taps_x;
  int taps;
  int channels;
  int units;
  int unused;
};

// Map 0 gives each matrix of the batch its first activation, and map 1 its first packed unit.
NNFERRY_BLOCK ProductParameters {
  Depth depth;
  Slide y;
  Slide x;
  Phases phases_y;
  Phases phases_x;
  Axis column_tiles;
  Axis row_tiles;
  Axis splits;
  Axis image;  // The elements that share a dynamic range.
  Axis rows;
  Axis column_quads;
  int columns;
  int split_units;
  int summed_depth;  // With the padding that whole steps add.
  int input_pitch;
  int output_pitch;
  int output_matrix_stride;
  int zero_point;
};

// Map 0 gives each matrix its first weight.
NNFERRY_BLOCK PackParameters {
  Depth depth;
  Phases phases_y;
  Phases phases_x;
  Axis columns;  // Of one matrix; the stride is the filter's.
  int depth_stride;
  int channel_stride;  // From one matrix's output channels to the next one's.
  int channels;
  int unused;
};

NNFERRY_BLOCK WindowParameters {
  Slide y;
  Slide x;
  Axis blocks;      // Of neighbouring pixels in a row.
  Axis quads;       // Of the output's channels.
  Axis multiplier;  // Output channels for each input channel.
  int channels;
  int input_channels;
  int zero_point;
  float input_scale;
  float output_scale;
};

// Map 0 walks the kept axes, and map 1 the reduced ones.
NNFERRY_BLOCK ReduceParameters {
  Axis results;
  int size;
  int part_size;
  int count;  // Of the elements behind a result, also if these are its parts.
  int zero_point;
  float multiplier;
};

NNFERRY_BLOCK RowsParameters {
  int columns;
  float factor;  // Beta, or epsilon.
};

NNFERRY_BLOCK ResizeParameters {
  Axis quads;
  Axis x;  // The strides are the input's.
  Axis y;
  int image_stride;
  int channels;
  int zero_point;
};

NNFERRY_BLOCK Interval {
  int first;
  int size;
};

// Map 0 has the output's lengths and the input's strides.
NNFERRY_BLOCK PadParameters { Interval inside[kMostAxes]; };

// Each row of the output holds a row of each input.
NNFERRY_BLOCK JoinParameters {
  Interval parts[kKernelSlots];
  Axis row;  // The stride is the output's.
  int first;
};

// Map 0 has an axis for each coordinate of a pick, in their order.
NNFERRY_BLOCK GatherParameters {
  Axis slice;
  Axis picks;
  Axis tables;  // Of one entry of the batch.
};

#ifdef __cplusplus
}  // namespace nnferry::vulkan
#endif
