#include "devices/vulkan/shaders.h"

namespace nnferry::vulkan {
namespace {

constexpr uint32_t kDepthwise[] = {
#include "depthwise.spv.inc"
};
constexpr uint32_t kDynamicRange[] = {
#include "dynamic_range.spv.inc"
};
constexpr uint32_t kGather[] = {
#include "gather.spv.inc"
};
constexpr uint32_t kGemmBytes[] = {
#include "gemm_bytes.spv.inc"
};
constexpr uint32_t kGemmDot[] = {
#include "gemm_dot.spv.inc"
};
constexpr uint32_t kGemmFloats[] = {
#include "gemm_floats.spv.inc"
};
constexpr uint32_t kGemmHalves[] = {
#include "gemm_halves.spv.inc"
};
constexpr uint32_t kJoin[] = {
#include "join.spv.inc"
};
constexpr uint32_t kMap[] = {
#include "map.spv.inc"
};
constexpr uint32_t kPack[] = {
#include "pack.spv.inc"
};
constexpr uint32_t kPad[] = {
#include "pad.spv.inc"
};
constexpr uint32_t kPool[] = {
#include "pool.spv.inc"
};
constexpr uint32_t kReduce[] = {
#include "reduce.spv.inc"
};
constexpr uint32_t kResize[] = {
#include "resize.spv.inc"
};
constexpr uint32_t kRows[] = {
#include "rows.spv.inc"
};
constexpr uint32_t kSumSplits[] = {
#include "sum_splits.spv.inc"
};

}  // namespace

const Shader kDepthwiseShader{"depthwise", kDepthwise};
const Shader kDynamicRangeShader{"dynamic_range", kDynamicRange};
const Shader kGatherShader{"gather", kGather};
const Shader kGemmBytesShader{"gemm_bytes", kGemmBytes};
const Shader kGemmDotShader{"gemm_dot", kGemmDot};
const Shader kGemmFloatsShader{"gemm_floats", kGemmFloats};
const Shader kGemmHalvesShader{"gemm_halves", kGemmHalves};
const Shader kJoinShader{"join", kJoin};
const Shader kMapShader{"map", kMap};
const Shader kPackShader{"pack", kPack};
const Shader kPadShader{"pad", kPad};
const Shader kPoolShader{"pool", kPool};
const Shader kReduceShader{"reduce", kReduce};
const Shader kResizeShader{"resize", kResize};
const Shader kRowsShader{"rows", kRows};
const Shader kSumSplitsShader{"sum_splits", kSumSplits};

}  // namespace nnferry::vulkan
