#pragma once

#include <array>
#include <string>
#include <vector>

#include "devices/vulkan/hardware.h"
#include "devices/vulkan/shaders.h"
#include "devices/vulkan/shaders/interface.h"
#include "graph/graph.h"
#include "runtime/work.h"

// A graph as a list of dispatches. Nothing here needs a driver.
namespace nnferry::vulkan {

using BlockId = int;
inline constexpr BlockId kNoBlock = -1;

// A piece of the GPU's memory: a tensor and its reshapes, or something that a kernel needs.
struct Block {
  int64_t bytes = 0;
  int format = kWordFormat;
  Buffer data;  // Of a constant.
};

using Constants = std::array<int32_t, kConstantCount>;

struct Dispatch {
  explicit Dispatch(const Shader& shader) : shader(&shader) { inputs.fill(kNoBlock); }

  template <typename Parameters>
  void SetOwn(const Parameters& parameters) {
    own = Buffer::Copy(std::as_bytes(std::span(&parameters, 1)));
  }
  // The contents of its uniform buffer.
  Buffer Parameters() const;

  const Shader* shader;
  Constants constants{};
  CommonParameters common{};
  Buffer own;
  std::array<BlockId, kSlots> inputs;
  BlockId output = kNoBlock;
  BlockId side_output = kNoBlock;
  int64_t workgroups = 0;
  int64_t turns = 0;  // Of loops, in its busiest thread.
  int stages = 0;
  bool prepares = false;  // It only rearranges weights.
  Operation operation;
  double compute_seconds = 0;  // If arithmetic may bound it, and not memory.
};

// A word that is zero before a run, and that a shader sets if its input is invalid.
struct Fault {
  BlockId block;
  std::string message;
};

struct Plan {
  // Whether the dispatch prepares weights that are constant.
  bool RunsOnce(const Dispatch& dispatch) const;

  std::vector<Block> blocks;
  std::vector<Dispatch> dispatches;
  std::vector<BlockId> inputs;
  std::vector<BlockId> outputs;
  std::vector<Fault> faults;
};

// Rewrites and lowers a specialised graph, or says why the GPU cannot run it.
Result<Plan> MakePlan(const Hardware& hardware, Graph graph, bool allow_fp16);

// What a node adds to a run, found by planning it alone.
Result<double> EstimateSeconds(const Hardware& hardware, const Graph& graph, const Node& node);

}  // namespace nnferry::vulkan
