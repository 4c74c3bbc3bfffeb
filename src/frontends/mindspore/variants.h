#pragma once

#include "frontends/primitives/builder.h"

// The primitives that NNRT lacks, or takes in another form. Most rewrite their operands and go on
// to NNRT's operation.
namespace nnferry::mindspore {

using primitives::Builder;

Status LowerActivation(const Builder& b);
Status LowerElu(const Builder& b);
Status LowerFloorDiv(const Builder& b);
Status LowerFloorMod(const Builder& b);
Status LowerArgMin(const Builder& b);
Status LowerReduce(const Builder& b);
Status LowerResize(const Builder& b);
Status LowerConv(const Builder& b);
Status LowerTransposeConv(const Builder& b);
Status LowerBatchNorm(const Builder& b);
Status LowerL2Normalise(const Builder& b);
Status LowerLstm(const Builder& b);
Status LowerCrop(const Builder& b);
Status LowerSparseToDense(const Builder& b);

}  // namespace nnferry::mindspore
