#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace nnferry::vulkan {

// One of shaders/*.comp, compiled.
struct Shader {
  std::string_view name;
  std::span<const uint32_t> words;
};

extern const Shader kDepthwiseShader;
extern const Shader kDynamicRangeShader;
extern const Shader kGatherShader;
extern const Shader kGemmBytesShader;
extern const Shader kGemmDotShader;
extern const Shader kGemmFloatsShader;
extern const Shader kGemmHalvesShader;
extern const Shader kJoinShader;
extern const Shader kMapShader;
extern const Shader kPackShader;
extern const Shader kPadShader;
extern const Shader kPoolShader;
extern const Shader kReduceShader;
extern const Shader kResizeShader;
extern const Shader kRowsShader;
extern const Shader kSumSplitsShader;

}  // namespace nnferry::vulkan
