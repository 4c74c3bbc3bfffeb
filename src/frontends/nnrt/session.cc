#include "frontends/nnrt/session.h"

#include <fmt/format.h>

#include "abi/nnrt/types.h"
#include "frontends/nnrt/tensor.h"

namespace nnferry::nnrt {
namespace {

Status CheckType(std::string_view side, size_t index, const NN_TensorDesc& given,
                 const NN_TensorDesc& declared) {
  if (given.data_type == declared.data_type) return {};
  return Invalid("{} {} is {}, not {}", side, index, NameOf(given.data_type),
                 NameOf(declared.data_type));
}

bool Fits(std::span<const int32_t> given, std::span<const int32_t> declared) {
  if (declared.empty()) return given.empty() || (given.size() == 1 && given[0] == 1);
  return std::ranges::equal(given, declared, [](int32_t length, int32_t wanted) {
    return length > 0 && (wanted == -1 || length == wanted);
  });
}

Status CheckList(std::string_view side, std::span<NN_Tensor* const> tensors, size_t count) {
  if (tensors.size() != count)
    return Invalid("there are {} {}s, not {}", tensors.size(), side, count);
  const auto null = std::ranges::find(tensors, nullptr);
  return null == tensors.end() ? Status() : Invalid("{} {} is null", side, null - tensors.begin());
}

}  // namespace

NN_TensorDesc WithShape(NN_TensorDesc description) {
  if (description.shape.empty()) description.shape = {1};
  return description;
}

Session::Session(std::shared_ptr<const Compiled> compiled)
    : compiled_(std::move(compiled)),
      inputs_(compiled_->inputs.size()),
      outputs_(compiled_->outputs.size()) {
  for (const NN_TensorDesc& output : compiled_->outputs) {
    output_shapes_.push_back(WithShape(output).shape);
    output_shapes_.back().reserve(kMaxRank);
  }
}

Result<InputBuffer> Session::CheckInput(size_t index, const NN_TensorDesc& given,
                                        std::span<const std::byte> bytes) const {
  if (index >= compiled_->inputs.size()) return Invalid("there is no input {}", index);
  const NN_TensorDesc& declared = compiled_->inputs[index];
  NNF_TRY(CheckType("input", index, given, declared));
  if (!Fits(given.shape, declared.shape)) {
    return Invalid("input {} is [{}], which does not fit the model's [{}]", index,
                   fmt::join(given.shape, ", "), fmt::join(declared.shape, ", "));
  }
  const size_t needed = NNF_TRY(ByteSize(given));
  if (bytes.size() < needed)
    return Invalid("input {} takes {} bytes, but has {}", index, needed, bytes.size());
  return InputBuffer{declared.shape.empty() ? Shape() : NNF_TRY(Shape::From(given.shape)),
                     bytes.data()};
}

Status Session::Check(std::span<NN_Tensor* const> inputs,
                      std::span<NN_Tensor* const> outputs) const {
  NNF_TRY(CheckList("input", inputs, inputs_.size()));
  NNF_TRY(CheckList("output", outputs, outputs_.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    NNF_TRY(CheckType("output", i, outputs[i]->description, compiled_->outputs[i]));
  }
  return {};
}

Status Session::RunBound() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const void* data = outputs_[i].bytes.data();
    const auto is_same = [&](const OutputBuffer& other) { return other.bytes.data() == data; };
    if (std::ranges::count(inputs_, data, &InputBuffer::data) > 0 ||
        std::ranges::count_if(outputs_, is_same) > 1) {
      return Invalid("output {} has the same memory as another input or output", i);
    }
  }
  NNF_TRY(compiled_->pool.Run(inputs_, outputs_));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Shape& shape = outputs_[i].shape;
    output_shapes_[i].assign(shape.begin(), shape.end());
    if (shape.rank() == 0) output_shapes_[i].push_back(1);
  }
  const auto small = std::ranges::find(outputs_, false, &OutputBuffer::fits);
  if (small == outputs_.end()) return {};
  return Invalid("output {} is {}, which does not fit in {} bytes", small - outputs_.begin(),
                 small->shape, small->bytes.size());
}

Status Session::Run(std::span<const InputBuffer> inputs,
                    std::span<const std::span<std::byte>> outputs) {
  const std::lock_guard lock(mutex_);
  std::ranges::copy(inputs, inputs_.begin());
  for (size_t i = 0; i < outputs.size(); ++i) outputs_[i] = {outputs[i]};
  return RunBound();
}

Status Session::Run(std::span<NN_Tensor* const> inputs, std::span<NN_Tensor* const> outputs) {
  const std::lock_guard lock(mutex_);
  NNF_TRY(Check(inputs, outputs));
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs_[i] = NNF_TRY(CheckInput(i, inputs[i]->description, inputs[i]->data.bytes()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) outputs_[i] = {outputs[i]->data.bytes()};
  NNF_TRY(RunBound());
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i]->description.shape = output_shapes_[i];
  return {};
}

}  // namespace nnferry::nnrt
