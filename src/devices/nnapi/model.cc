#include "devices/nnapi/model.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/integer_math.h"

namespace nnferry::nnapi::vendor {
namespace {

// The library copies smaller values at once.
bool IsLarge(const Blueprint::Operand& operand) {
  return operand.value.size() > ANEURALNETWORKS_MAX_SIZE_OF_IMMEDIATELY_COPIED_VALUES;
}

std::vector<uint32_t> IndicesOf(const std::vector<Blueprint::Port>& ports) {
  std::vector<uint32_t> indices(ports.size());
  std::ranges::transform(ports, indices.begin(), &Blueprint::Port::index);
  return indices;
}

}  // namespace

Result<VendorModel> VendorModel::Create(const Functions& library, const Blueprint& blueprint,
                                        Weights weights, bool allow_fp16) {
  ANeuralNetworksModel* handle = nullptr;
  NNF_TRY(NNF_CALL(library, Model_create, &handle));
  VendorModel model;
  model.model_ = Own(handle, library.ANeuralNetworksModel_free);
  NNF_TRY(model.AddOperands(library, blueprint));
  const bool shares =
      weights == Weights::kInSharedMemory && library.ANeuralNetworksMemory_createFromFd;
  NNF_TRY(shares ? model.ShareWeights(library, blueprint)
                 : model.PointAtWeights(library, blueprint));
  for (const auto& [code, inputs, outputs] : blueprint.operations) {
    NNF_TRY(NNF_CALL(library, Model_addOperation, handle, code, inputs.size(), inputs.data(),
                     outputs.size(), outputs.data()));
  }
  const std::vector<uint32_t> inputs = IndicesOf(blueprint.inputs);
  const std::vector<uint32_t> outputs = IndicesOf(blueprint.outputs);
  NNF_TRY(NNF_CALL(library, Model_identifyInputsAndOutputs, handle, inputs.size(), inputs.data(),
                   outputs.size(), outputs.data()));
  if (allow_fp16 && library.ANeuralNetworksModel_relaxComputationFloat32toFloat16) {
    NNF_TRY(NNF_CALL(library, Model_relaxComputationFloat32toFloat16, handle, true));
  }
  NNF_TRY(NNF_CALL(library, Model_finish, handle));
  return model;
}

Status VendorModel::AddOperands(const Functions& library, const Blueprint& blueprint) {
  for (int32_t i = 0; i < std::ssize(blueprint.operands); ++i) {
    const Blueprint::Operand& operand = blueprint.operands[i];
    const ANeuralNetworksOperandType type = operand.type();
    NNF_TRY(NNF_CALL(library, Model_addOperand, get(), &type));
    if (!operand.channel_scales.empty()) {
      const ANeuralNetworksSymmPerChannelQuantParams scales{
          operand.channel_axis, static_cast<uint32_t>(operand.channel_scales.size()),
          operand.channel_scales.data()};
      NNF_TRY(NNF_CALL(library, Model_setOperandSymmPerChannelQuantParams, get(), i, &scales));
    }
    if (const Buffer& value = operand.value; value && !IsLarge(operand)) {
      NNF_TRY(NNF_CALL(library, Model_setOperandValue, get(), i, value.data(), value.size()));
    }
  }
  return {};
}

Status VendorModel::PointAtWeights(const Functions& library, const Blueprint& blueprint) {
  for (int32_t i = 0; i < std::ssize(blueprint.operands); ++i) {
    if (!IsLarge(blueprint.operands[i])) continue;
    const Buffer& value = weights_.emplace_back(blueprint.operands[i].value);
    NNF_TRY(NNF_CALL(library, Model_setOperandValue, get(), i, value.data(), value.size()));
  }
  return {};
}

Status VendorModel::ShareWeights(const Functions& library, const Blueprint& blueprint) {
  std::vector<std::pair<int32_t, size_t>> places;  // Operands and their offsets.
  int64_t size = 0;
  for (int32_t i = 0; i < std::ssize(blueprint.operands); ++i) {
    if (!IsLarge(blueprint.operands[i])) continue;
    places.emplace_back(i, size);
    size = RoundUp(size + std::ssize(blueprint.operands[i].value.bytes()), kCacheLine);
  }
  if (places.empty()) return {};

  file_ = NNF_TRY(CreateSharedMemory("nnferry weights", size));
  const Mapping mapping = NNF_TRY(Mapping::Create(file_.get(), 0, size, PROT_READ | PROT_WRITE));
  for (const auto& [index, offset] : places) {
    std::ranges::copy(blueprint.operands[index].value.bytes(), &mapping.bytes()[offset]);
  }
  ANeuralNetworksMemory* memory = nullptr;
  NNF_TRY(NNF_CALL(library, Memory_createFromFd, size, PROT_READ, file_.get(), 0, &memory));
  memory_ = Own(memory, library.ANeuralNetworksMemory_free);
  for (const auto& [index, offset] : places) {
    NNF_TRY(NNF_CALL(library, Model_setOperandValueFromMemory, get(), index, memory, offset,
                     blueprint.operands[index].value.size()));
  }
  return {};
}

}  // namespace nnferry::nnapi::vendor
