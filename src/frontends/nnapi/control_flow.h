#pragma once

#include "base/function_ref.h"
#include "frontends/nnapi/model.h"
#include "ops/control_flow.h"
#include "ops/emitter.h"

namespace nnferry::nnapi {

// IF and WHILE.
bool IsControlFlow(const Operation& operation);

// That the operands agree with the inputs and outputs of the models that it runs.
Status CheckControlFlow(const Model& model, const Operation& operation);

// The emitter's inputs are kNoTensor in the places of the models, which `lower` turns into graphs.
Status LowerControlFlow(const Model& model, const Operation& operation, const Emitter& e,
                        FunctionRef<Result<Subgraph>(const Model&)> lower);

}  // namespace nnferry::nnapi
