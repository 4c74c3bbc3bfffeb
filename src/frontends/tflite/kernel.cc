#include "frontends/tflite/kernel.h"

#include <algorithm>
#include <utility>

namespace nnferry::tflite {
namespace {

// Stands in for the null data of an empty input, which would read as "value not known".
alignas(kCacheLine) constexpr std::byte kNoBytes[1] = {};

bool HasShape(const TfLiteTensor& tensor, const Shape& shape) {
  const std::span<const int32_t> dims = SpanOf(tensor.dims);
  return std::equal(dims.begin(), dims.end(), shape.begin(), shape.end());
}

Status Resize(TfLiteContext& context, TfLiteTensor& tensor, const Shape& shape) {
  const std::vector<int32_t> dims(shape.begin(), shape.end());
  if (context.ResizeTensor(&context, &tensor, MakeIntArray(dims).release()) != TfLiteStatus::kOk) {
    return Invalid("the interpreter cannot resize an output to {}", shape);
  }
  return {};
}

// Some of the host's kernels set their outputs' types while they prepare.
Status CheckType(const TfLiteTensor& tensor, const Tensor& lowered) {
  if (NNF_TRY(TypeFromHost(tensor.type)).data_type == lowered.type.data_type) return {};
  return Invalid("tensor '{}' is no longer {}", lowered.name, NameOf(lowered.type.data_type));
}

}  // namespace

Kernel::Kernel(std::shared_ptr<const Compilation> compilation, std::span<const int32_t> inputs,
               std::span<const int32_t> outputs, std::vector<int32_t> states)
    : compilation_(std::move(compilation)),
      execution_(compilation_),
      states_(std::move(states)),
      input_data_(inputs.size()),
      output_data_(outputs.size() + states_.size()) {
  for (const int32_t index : inputs) inputs_.push_back({index});
  for (const int32_t index : outputs) outputs_.push_back({index});
}

Status Kernel::Prepare(TfLiteContext& context) {
  const Graph& graph = compilation_->graph();
  std::vector<Shape> shapes(inputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const TfLiteTensor& tensor = context.tensors[inputs_[i].index];
    const Tensor& lowered = graph[graph.inputs[i]];
    NNF_TRY(CheckType(tensor, lowered));
    shapes[i] = NNF_TRY(Shape::From(SpanOf(tensor.dims)));
    inputs_[i].bytes = shapes[i].elements() * lowered.type.element_size();
  }
  NNF_TRY(execution_.Prepare(shapes));
  for (size_t i = 0; i < outputs_.size(); ++i) NNF_TRY(PrepareOutput(context, i));
  return {};
}

Status Kernel::PrepareOutput(TfLiteContext& context, size_t position) {
  const Graph& graph = compilation_->graph();
  Port& port = outputs_[position];
  TfLiteTensor& tensor = context.tensors[port.index];
  tensor.type = TypeToHost(graph[graph.outputs[position]].type.data_type);

  // The host may have prepared the node that we replace. If that made a computed constant, its
  // readers must now wait for our run. Memory on the heap stays the tensor's own.
  const bool on_heap = tensor.allocation_type == TfLiteAllocation::kDynamic ||
                       tensor.allocation_type == TfLiteAllocation::kComputedConstant;
  port.dynamic = on_heap || execution_.output_shape_is_dynamic(position);
  if (!port.dynamic) return Resize(context, tensor, execution_.output_shape(position).value());
  if (!on_heap) tensor.data = nullptr;
  tensor.allocation_type = TfLiteAllocation::kDynamic;
  return {};
}

Status Kernel::Invoke(TfLiteContext& context) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const TfLiteTensor& tensor = context.tensors[inputs_[i].index];
    if (tensor.bytes < inputs_[i].bytes) {
      return Invalid("tensor {} has shrunk since it was prepared", inputs_[i].index);
    }
    input_data_[i] = tensor.data != nullptr ? tensor.data : kNoBytes;
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    output_data_[i] = outputs_[i].dynamic ? nullptr : context.tensors[outputs_[i].index].data;
  }
  NNF_TRY(execution_.Run(input_data_, output_data_));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].dynamic) NNF_TRY(DeliverDynamicOutput(context, i));
  }
  // State stays in the host's tensors, where it can be reset. It never changes its shape.
  for (size_t i = 0; i < states_.size(); ++i) {
    const TfLiteTensor& tensor = context.tensors[states_[i]];
    std::copy_n(static_cast<const std::byte*>(execution_.output_data(outputs_.size() + i)),
                tensor.bytes, static_cast<std::byte*>(tensor.data));
  }
  return {};
}

Status Kernel::DeliverDynamicOutput(TfLiteContext& context, size_t position) {
  const Graph& graph = compilation_->graph();
  Port& port = outputs_[position];
  TfLiteTensor& tensor = context.tensors[port.index];
  if (tensor.data == nullptr) tensor.data = std::exchange(port.parked, nullptr);
  const Shape& shape = execution_.output_shape(position).value();
  const size_t bytes = shape.elements() * graph[graph.outputs[position]].type.element_size();
  if (tensor.data == nullptr || tensor.bytes != bytes || !HasShape(tensor, shape)) {
    NNF_TRY(Resize(context, tensor, shape));
  }
  if (bytes == 0) {
    port.parked = std::exchange(tensor.data, nullptr);
  } else {
    std::memcpy(tensor.data, execution_.output_data(position), bytes);
  }
  return {};
}

void Kernel::Release(TfLiteContext& context) {
  for (Port& port : outputs_) {
    if (port.parked == nullptr) continue;
    TfLiteTensor& tensor = context.tensors[port.index];
    if (tensor.data == nullptr) tensor.data = std::exchange(port.parked, nullptr);
  }
}

}  // namespace nnferry::tflite
