#pragma once

#include "frontends/tflite/lowering.h"
#include "ops/emitter.h"

namespace nnferry::tflite {

// What the lowering of one operator works with. Unless it imports its own operands, it has as many
// inputs as the rule allows, and at least one output.
struct Builder : Emitter {
  Lowering& lowering;
  const SourceOperator& source;
  OptionReader& options;
};

}  // namespace nnferry::tflite
