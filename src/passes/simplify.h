#pragma once

#include <optional>

#include "graph/graph.h"
#include "ops/strided.h"

namespace nnferry {

// Rewrites of specialised graphs that serve every tuned device. None changes an integer result. The
// reference device uses none, so that comparing with it tests them too.

// All the passes below but TabulateBytes, which a device runs last, after any rewrites of its own.
void Simplify(Graph& graph);

// Where NHWC images are transposed to NCHW, does the arithmetic, joins, padding and reductions that
// follow on the originals, so that the transposes between a model's layers cancel.
void KeepChannelsLast(Graph& graph);

// Turns each Strided operator into Walks, and removes or merges data movement: reshapes of
// reshapes, transposes that cancel, resizes to the same size, and joins of neighbouring slices.
void SimplifyMovement(Graph& graph);

// Moves padding with zeros into the convolution that reads it.
void FusePadding(Graph& graph);

// Moves the ReLU family into the clamp of its producer, and recognises x * logistic(x).
void FuseActivations(Graph& graph);

// Recognises the arithmetic that converters spell a layer normalisation out in.
void FuseLayerNorms(Graph& graph);

// Replaces each byte tensor that is an elementwise function of one other with a single Lookup,
// however many nodes and types lie between them.
void TabulateBytes(Graph& graph);

// Where a walk begins in the last axis of `source`, if it reads whole pixels' worth of one range of
// that axis.
std::optional<int64_t> ChannelSliceStart(const StridedRead& read, const Shape& source);

// The same walk over as few axes as possible, and at least one.
StridedRead MergeAxes(const StridedRead& read);

}  // namespace nnferry
