#include "devices/nnapi/blueprint.h"

namespace nnferry::nnapi::vendor {

Digest Blueprint::ToDigest() const {
  Digest digest;
  digest.Add(operands.size()).Add(operations.size()).Add(inputs.size());
  for (const Operand& operand : operands) {
    digest.Add(operand.code).AddRange(operand.dims).Add(operand.scale).Add(operand.zero_point);
    digest.AddRange(operand.channel_scales).Add(operand.channel_axis);
    digest.AddBytes(operand.value.bytes());
  }
  for (const Operation& operation : operations) {
    digest.Add(operation.code).AddRange(operation.inputs).AddRange(operation.outputs);
  }
  for (const Port& port : inputs) digest.Add(port.index);
  for (const Port& port : outputs) digest.Add(port.index);
  return digest;
}

}  // namespace nnferry::nnapi::vendor
