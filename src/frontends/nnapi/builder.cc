#include "frontends/nnapi/builder.h"

#include "frontends/nnapi/rules.h"
#include "ops/rearrange.h"

namespace nnferry::nnapi {

Result<Clamp> Builder::FusedActivation() {
  const int32_t code = Int();
  if (code >= 0 && code < std::ssize(kFusedClamps)) return kFusedClamps[code];
  return Invalid("{} is not a fused activation", code);
}

Status Builder::CheckKeepsScale(size_t input) const {
  const Status status = CheckSameScale(output_types.first(1), declared(input));
  return status ? status : Within("the output must keep its input's quantisation", status.error());
}

Status Builder::YieldMoved(TensorId value, size_t input) const {
  NNF_TRY(CheckKeepsScale(input));
  Yield(value);
  return {};
}

TensorId Builder::FromLayout(TensorId image, bool nchw) const {
  return nchw ? Transposed(image, {0, 2, 3, 1}) : image;
}

TensorId Builder::ToLayout(TensorId image, bool nchw) const {
  return nchw ? Transposed(image, {0, 3, 1, 2}) : image;
}

TensorId Builder::WithRank(TensorId id) const { return AtLeastOneAxis(*this, id); }

}  // namespace nnferry::nnapi
