#include "ops/strided.h"

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {

Status Strided::CheckOperands(Types inputs, Types outputs, size_t input_count,
                              size_t output_count) {
  return CheckMovement(inputs, outputs, {.required = input_count, .outputs = output_count},
                       types::kAny | types::kPerChannel);
}

Status Strided::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const int64_t size = inputs[0].type->element_size();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].shape.elements() == 0) continue;
    const StridedRead read = NNF_TRY(Read(inputs, i));
    CopyStrided(read.shape, size, inputs[0].as<std::byte>() + read.offset * size, read.strides,
                outputs[i].as<std::byte>(), read.shape.Strides());
  }
  return {};
}

Result<StridedRead> Walk::Read(Inputs /*inputs*/, size_t /*output*/) const { return read; }

std::string_view Walk::name() const { return "Walk"; }

Status Walk::Check(Types inputs, Types outputs) const {
  NNF_TRY(read.shape.Validate());
  NNF_TRY(CheckRank("the walk", read.shape, read.strides.rank()));
  NNF_TRY(CheckSize("the offset", read.offset, -kMaxElements));
  for (const int64_t stride : read.strides) NNF_TRY(CheckSize("a stride", stride, -kMaxElements));
  return CheckOperands(inputs, outputs, 1, 1);
}

Result<Shapes> Walk::InferShapes(Inputs inputs) const {
  if (read.shape.elements() == 0) return Shapes{read.shape};
  int64_t least = read.offset;
  int64_t greatest = read.offset;
  for (int axis = 0; axis < read.shape.rank(); ++axis) {
    const int64_t reach = (read.shape[axis] - 1) * read.strides[axis];
    (reach < 0 ? least : greatest) += reach;
  }
  if (least < 0 || greatest >= inputs[0].shape.elements()) {
    return Invalid("elements {} to {} are not all inside {}", least, greatest, inputs[0].shape);
  }
  return Shapes{read.shape};
}

}  // namespace nnferry
