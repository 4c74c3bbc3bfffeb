#include "frontends/tflite/builder.h"

#include "ops/convert.h"

namespace nnferry::tflite {

void Builder::AddNode(std::shared_ptr<const Op> op, const std::vector<TensorId>& operands,
                      std::vector<TensorId> results) const {
  lowering.graph().nodes.push_back({std::move(op), operands, std::move(results), label});
}

TensorId Builder::Ints(const std::vector<int32_t>& values) const {
  return lowering.graph().AddConstant({DataType::kInt32}, {std::ssize(values)},
                                      Buffer::CopyOf(values));
}

TensorId Builder::Reinterpret(TensorId id, const Quantization& quantization) const {
  if ((*this)[id].type.quantization == quantization) return id;
  Tensor twin = (*this)[id];
  twin.type.quantization = quantization;
  return twin.is_constant() ? lowering.graph().Add(std::move(twin))
                            : Apply(Cast(), {id}, twin.type);
}

}  // namespace nnferry::tflite
