#pragma once

#include <functional>

#include "ops/emitter.h"

namespace nnferry {

// Data movement that is composed of walks, pads and joins. The lists are int32 or int64 tensors,
// which may be computed at run time. Axes may be negative.

// NumPy's tile, with a count for each axis.
TensorId Tile(const Emitter& e, TensorId values, TensorId repeats);
// NumPy's broadcast_to. With a scalar, it fills a tensor.
TensorId BroadcastTo(const Emitter& e, TensorId values, TensorId dims);
// Reverses each of the listed axes.
TensorId Reverse(const Emitter& e, TensorId values, TensorId axes);
// NumPy's pad by amounts [rank, 2], in "symmetric" mode if the edge is repeated, else "reflect".
TensorId MirrorPad(const Emitter& e, TensorId values, TensorId amounts, bool repeat_edge);
// Pads one axis of a tensor of this rank, with the optional scalar or else with zeros.
TensorId PadAxis(const Emitter& e, TensorId values, int rank, int axis, int64_t before,
                 int64_t after, TensorId padding = kNoTensor);
// Moves neighbours along each axis to a distance, and fills the gaps likewise.
TensorId Dilate(const Emitter& e, TensorId values, TensorId distances,
                TensorId padding = kNoTensor);
// Cuts an axis into one output for each length. One of them may be -1, for what is left.
void SplitByLengths(const Emitter& e, TensorId values, TensorId lengths, TensorId axis);
// Reads an axis as [groups, length / groups], and transposes those two.
TensorId ChannelShuffle(const Emitter& e, TensorId values, int64_t groups, int64_t axis);
// TensorFlow's operators on [N, M spatial axes, rest], with blocks [M] and margins [M, 2]. The
// crops may be omitted.
TensorId SpaceToBatch(const Emitter& e, TensorId values, TensorId blocks, TensorId pads);
TensorId BatchToSpace(const Emitter& e, TensorId values, TensorId blocks, TensorId crops);

// A scalar becomes [1], and any other tensor stays as it is.
TensorId AtLeastOneAxis(const Emitter& e, TensorId values);

// Applies a function of the last axis, which keeps the rank, along another one.
TensorId AlongAxis(const Emitter& e, TensorId values, int64_t axis, const TensorType& result_type,
                   std::function<TensorId(const Emitter&, TensorId)> function);

}  // namespace nnferry
