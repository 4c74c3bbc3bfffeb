#include "frontends/nnrt/serialise.h"

#include "cache_generated.h"
#include "frontends/files/flat_buffer.h"
#include "runtime/digest.h"

namespace nnferry::nnrt {
namespace {

constexpr size_t kAlignment = 16;
static_assert(sizeof(Digest) % kAlignment == 0);

flatbuffers::Offset<stored::Tensor> Store(flatbuffers::FlatBufferBuilder& builder,
                                          const ModelTensor& tensor) {
  const NN_TensorDesc& description = tensor.description;
  const auto name = builder.CreateString(description.name);
  const auto shape = builder.CreateVector(description.shape);
  const auto scales = builder.CreateVector(tensor.quantization.scales);
  const auto zero_points = builder.CreateVector(tensor.quantization.zero_points);
  builder.ForceVectorAlignment(tensor.data.size(), 1, kAlignment);
  const auto data = builder.CreateVector(tensor.data.as<uint8_t>().data(), tensor.data.size());
  return stored::CreateTensor(builder, name, description.data_type, description.format, shape,
                              scales, zero_points, tensor.tag, data);
}

// It errs on the high side.
size_t StoredSize(const Model& model) {
  constexpr size_t kTableBytes = 256;
  size_t size = 8 * kMaxOperands * sizeof(uint32_t);
  for (const ModelTensor& tensor : model.tensors) {
    size += kTableBytes + tensor.data.size() + tensor.description.name.size() +
            4 * tensor.description.shape.size() + 12 * tensor.quantization.scales.size();
  }
  for (const Operation& operation : model.operations) {
    size += kTableBytes + 4 * (operation.inputs.size() + operation.outputs.size());
  }
  return size;
}

Outcome<> Rebuild(const Buffer& file, const stored::Model& model, Draft& draft) {
  for (uint32_t index = 0; index < model.tensors()->size(); ++index) {
    const stored::Tensor& tensor = *model.tensors()->Get(index);
    NNF_TRY(draft.AddTensor(
        {.description = {std::string(TextOf(tensor.name())),
                         static_cast<OH_NN_DataType>(tensor.data_type()),
                         static_cast<OH_NN_Format>(tensor.format()), ListOf(tensor.shape())},
         .quantization = {ListOf(tensor.scales()), ListOf(tensor.zero_points()),
                          std::vector(CountOf(tensor.scales()), kQuantizationBits)},
         .tag = static_cast<OH_NN_TensorType>(tensor.tag())}));
    if (CountOf(tensor.data()) == 0) continue;
    NNF_TRY(draft.SetData(index, AlignedBytes(file, *tensor.data(), kAlignment)));
  }
  for (const stored::Operation* operation : *model.operations()) {
    NNF_TRY(draft.AddOperation({static_cast<OH_NN_OperationType>(operation->type()),
                                ListOf(operation->parameters()), ListOf(operation->inputs()),
                                ListOf(operation->outputs())}));
  }
  NNF_TRY(draft.SetInputsAndOutputs(ListOf(model.inputs()), ListOf(model.outputs())));
  return draft.Finish();
}

}  // namespace

Result<Buffer> Serialise(const Model& model) {
  const size_t size = StoredSize(model);
  if (size >= FLATBUFFERS_MAX_BUFFER_SIZE / 2)
    return Unsupported("a model of 1 GiB is too large to cache");
  flatbuffers::FlatBufferBuilder builder(size);
  std::vector<flatbuffers::Offset<stored::Tensor>> tensors;
  tensors.reserve(model.tensors.size());
  for (const ModelTensor& tensor : model.tensors) tensors.push_back(Store(builder, tensor));
  std::vector<flatbuffers::Offset<stored::Operation>> operations;
  operations.reserve(model.operations.size());
  for (const Operation& operation : model.operations) {
    operations.push_back(stored::CreateOperationDirect(
        builder, operation.type, &operation.parameters, &operation.inputs, &operation.outputs));
  }
  stored::FinishModelBuffer(builder, stored::CreateModelDirect(builder, &tensors, &operations,
                                                               &model.inputs, &model.outputs));

  const auto contents = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  Storage bytes(sizeof(Digest) + contents.size());
  *bytes.as<Digest>() = Digest().AddBytes(contents);
  std::ranges::copy(contents, bytes.data() + sizeof(Digest));
  return Buffer(std::move(bytes));
}

Result<std::shared_ptr<const Draft>> Deserialise(const Buffer& bytes) {
  const Failure damaged(Error{ErrorCode::kIo, "the cache is damaged, or is not nnferry's"});
  if (bytes.size() <= sizeof(Digest)) return damaged;
  const Buffer contents = bytes.Slice(sizeof(Digest), bytes.size() - sizeof(Digest));
  flatbuffers::Verifier verifier = VerifierOf(contents);
  auto draft = std::make_shared<Draft>();
  if (bytes.as<Digest>().front() != Digest().AddBytes(contents.bytes()) ||
      !stored::VerifyModelBuffer(verifier) ||
      !Rebuild(contents, *stored::GetModel(contents.data()), *draft)) {
    return damaged;
  }
  return draft;
}

}  // namespace nnferry::nnrt
