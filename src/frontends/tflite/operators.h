#pragma once

#include <string>

#include "frontends/tflite/builder.h"

namespace nnferry::tflite {

// How one of LiteRT's operators is lowered.
struct OperatorRule {
  static constexpr uint8_t kVariadic = 255;

  enum class Trait : uint8_t {
    kNone,
    kReadsBlocks,  // Other operators get blockwise weights as float32.
    // It runs subgraphs or uses resource variables, and imports its own operands. A delegate leaves
    // it to the host, which offers the subgraphs one by one.
    kControl,
  };

  int32_t version;  // The newest whose meaning we know.
  uint8_t inputs;   // Required ones.
  uint8_t optional_inputs;
  uint16_t options_kind;  // The tag of its options in a file; 0 if none are read.
  Status (*lower)(Builder&);
  Trait trait = Trait::kNone;
};

// Null if the operator is not supported.
const OperatorRule* FindRule(const SourceOperator& op);

// Such as "node 12 (CONV_2D)", whether it is supported or not.
std::string LabelOf(int32_t index, const SourceOperator& op);

}  // namespace nnferry::tflite
