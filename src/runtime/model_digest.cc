#include "runtime/model_digest.h"

namespace nnferry {

ModelDigest::ModelDigest(const Graph& model) {
  for (const Tensor& tensor : model.tensors) {
    const Quantization& quantization = tensor.type.quantization;
    whole_.Add(tensor.type.data_type).Add(quantization.axis);
    whole_.AddRange(quantization.scales).AddRange(quantization.zero_points);
    if (!tensor.is_constant()) continue;
    const Digest data = Of(tensor.data);
    constants_[{tensor.data.data(), tensor.data.size()}] = data;
    whole_.AddRange(tensor.shape.value()).Add(data);
  }
  for (const Node& node : model.nodes) {
    whole_.AddText(node.op->name()).AddRange(node.inputs).AddRange(node.outputs);
  }
  whole_.AddRange(model.inputs).AddRange(model.outputs);
}

Digest ModelDigest::Of(const Buffer& data) const {
  const auto known = constants_.find({data.data(), data.size()});
  return known != constants_.end() ? known->second : Digest().AddBytes(data.bytes());
}

}  // namespace nnferry
