#pragma once

#include <memory>

#include "devices/cpu/context.h"
#include "devices/cpu/views.h"

namespace nnferry::cpu {

// Whether the node is a Reshaping, Walk or Concat, whose tensors Views may place inside each other.
bool IsMovement(const Node& node);

// The copies that `views` has left such a node to do, or null if there are none.
std::unique_ptr<Step> MakeMovementStep(const Context& context, const Views& views,
                                       const Node& node);

// A Pad with zeros along one axis; null for any other node.
std::unique_ptr<Step> MakePadStep(const Context& context, const Node& node);

// Any walk over a dense tensor.
std::unique_ptr<Step> MakeWalkStep(const Context& context, const Node& node);

}  // namespace nnferry::cpu
