#pragma once

#include "frontends/nnapi/model.h"
#include "graph/graph.h"

namespace nnferry::nnapi {

// The graph of a finished model. Tensor n is operand n, and nodes have their operations' labels.
// The inputs that `omitted` marks are left out; the others have shapes if the model specifies them.
//
// Float16 values are held as float32 between the model's inputs and outputs.
Result<Graph> Lower(const Model& model, const std::vector<bool>& omitted = {});

}  // namespace nnferry::nnapi
