#include "ops/sequence.h"

#include "ops/concat.h"
#include "ops/reshape.h"

namespace nnferry {
namespace {

TensorId Beside(const Emitter& e, TensorId left, TensorId right) {
  return e.Apply(Concat(-1), {e.Converted(left), e.Converted(right)}, {});
}

}  // namespace

TensorId Reorder(const Emitter& e, TensorId sequence, bool time_major) {
  return time_major ? sequence : e.Transposed(sequence, {1, 0, 2});
}

TensorId AsSequence(const Emitter& e, TensorId step) {
  return e.Apply(ExpandDims(), {step, e.Ints({0})}, e.type(step));
}

Result<std::array<TensorId, 2>> LinkInputs(const Emitter& e, TensorId main, TensorId auxiliary,
                                           bool has_weights, bool time_major) {
  if (has_weights && auxiliary == kNoTensor)
    return Invalid("there are auxiliary weights, but no auxiliary input");
  const TensorId forward = Reorder(e, has_weights ? Beside(e, main, auxiliary) : main, time_major);
  return std::array{
      forward, has_weights || auxiliary == kNoTensor ? forward : Reorder(e, auxiliary, time_major)};
}

Status Extend(const Emitter& e, TensorId& weights, TensorId auxiliary, bool expected) {
  if (weights == kNoTensor) return {};
  if ((auxiliary != kNoTensor) != expected) return Invalid("only some auxiliary weights are given");
  if (expected) weights = Beside(e, weights, auxiliary);
  return {};
}

std::vector<TensorId> OutputsOfBoth(const Emitter& e, const std::array<Recurrence, 2>& runs,
                                    bool merge, bool time_major) {
  std::vector<TensorId> results = {runs[0].outputs, runs[1].outputs};
  if (merge) results = {Beside(e, results[0], results[1])};
  for (TensorId& sequence : results) sequence = Reorder(e, sequence, time_major);
  return results;
}

}  // namespace nnferry
