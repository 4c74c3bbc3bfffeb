#pragma once

#include "devices/cpu/layer.h"

namespace nnferry::cpu {

// Products with constant integer weights that the layers do not cover. Each of these returns null
// for a node that it has no kernel for.

// A convolution or fully connected layer on int16 activations.
std::unique_ptr<Step> MakeWideProductStep(const Context& context, const Node& node);
// A BlockwiseMatMul whose weights fit in four bits.
std::unique_ptr<Step> MakeNibbleStep(const Context& context, const Node& node);
std::unique_ptr<Step> MakeIntegerLstmStep(const Context& context, const Node& node);

}  // namespace nnferry::cpu
