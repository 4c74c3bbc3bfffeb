#pragma once

#include <vector>

#include "android/NeuralNetworksTypes.h"
#include "base/buffer.h"
#include "runtime/digest.h"

namespace nnferry::nnapi::vendor {

// An NNAPI model as plain data: all that a vendor is told of it.
struct Blueprint {
  struct Operand {
    int32_t code;
    std::vector<uint32_t> dims;
    float scale = 0;
    int32_t zero_point = 0;
    std::vector<float> channel_scales;
    uint32_t channel_axis = 0;
    Buffer value;

    // It points into the operand.
    ANeuralNetworksOperandType type() const {
      return {code, static_cast<uint32_t>(dims.size()), dims.empty() ? nullptr : dims.data(), scale,
              zero_point};
    }
  };

  struct Operation {
    int32_t code;
    std::vector<uint32_t> inputs;
    std::vector<uint32_t> outputs;
  };

  // An input or an output, with the shape that it has in each run.
  struct Port {
    uint32_t index;   // Of its operand.
    size_t position;  // Among the graph's inputs or outputs. An unread input has no port.
    size_t bytes;
    Operand operand;
  };

  // Leaves out the ports' shapes, so that it is the same wherever one compilation will do.
  Digest ToDigest() const;

  std::vector<Operand> operands;
  std::vector<Operation> operations;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  bool has_unknown_dimensions = false;
};

}  // namespace nnferry::nnapi::vendor
