#pragma once

#include <string>

#include "frontends/tflite/builder.h"

namespace nnferry::tflite {

// How one of LiteRT's operators is lowered.
struct OperatorRule {
  static constexpr uint8_t kVariadic = 255;

  int32_t version;  // The newest whose meaning we know.
  uint8_t inputs;   // Required ones.
  uint8_t optional_inputs;
  uint8_t options_kind;  // The tag of its options in a file; 0 if none are read.
  Status (*lower)(Builder&);
};

// Null if the operator is not supported.
const OperatorRule* FindRule(const SourceOperator& op);

// LiteRT's name for it, supported or not. A custom one's may hold any bytes.
std::string NameOf(const SourceOperator& op);

}  // namespace nnferry::tflite
