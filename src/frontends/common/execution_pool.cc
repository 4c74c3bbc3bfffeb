#include "frontends/common/execution_pool.h"

#include <algorithm>

#include "runtime/execution.h"

namespace nnferry {
namespace {

bool IsAligned(const void* data, const TensorType& type) {
  return reinterpret_cast<uintptr_t>(data) % type.element_size() == 0;
}

}  // namespace

class ExecutionPool::Member {
 public:
  explicit Member(const std::shared_ptr<const Compilation>& compilation)
      : graph_(compilation->graph()),
        execution_(compilation),
        shapes_(graph_.inputs.size()),
        aligned_(graph_.inputs.size()),
        inputs_(graph_.inputs.size()),
        outputs_(graph_.outputs.size()) {}

  Status Prepare(std::span<const Shape> shapes) { return execution_.Prepare(shapes); }

  Status Run(std::span<const InputBuffer> inputs, std::span<OutputBuffer> outputs) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      shapes_[i] = inputs[i].shape;
      inputs_[i] = Aligned(i, inputs[i]);
    }
    NNF_TRY(execution_.Prepare(shapes_));
    for (size_t i = 0; i < outputs.size(); ++i) {
      const bool direct = !execution_.output_shape_is_dynamic(i) && Measure(i, outputs[i]) &&
                          IsAligned(outputs[i].bytes.data(), graph_[graph_.outputs[i]].type);
      outputs_[i] = direct ? outputs[i].bytes.data() : nullptr;
    }
    NNF_TRY(execution_.Run(inputs_, outputs_));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs_[i] != nullptr || !Measure(i, outputs[i])) continue;
      std::copy_n(static_cast<const std::byte*>(execution_.output_data(i)),
                  BytesOf(graph_.outputs[i], outputs[i].shape), outputs[i].bytes.data());
    }
    return {};
  }

 private:
  size_t BytesOf(TensorId id, const Shape& shape) const {
    return shape.elements() * graph_[id].type.element_size();
  }

  const void* Aligned(size_t index, const InputBuffer& input) {
    const TensorId id = graph_.inputs[index];
    if (IsAligned(input.data, graph_[id].type)) return input.data;
    const size_t bytes = BytesOf(id, input.shape);
    Storage& copy = aligned_[index];
    if (copy.size() < bytes) copy = Storage(bytes);
    std::copy_n(static_cast<const std::byte*>(input.data), bytes, copy.data());
    return copy.data();
  }

  bool Measure(size_t index, OutputBuffer& output) const {
    output.shape = execution_.output_shape(index).value();
    const size_t bytes = BytesOf(graph_.outputs[index], output.shape);
    if (Storage* storage = output.growable) {
      if (storage->size() < bytes) *storage = Storage(bytes);
      output.bytes = {storage->data(), storage->size()};
    }
    output.fits = bytes <= output.bytes.size();
    return output.fits;
  }

  const Graph& graph_;
  Execution execution_;
  Shapes shapes_;
  std::vector<Storage> aligned_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
};

ExecutionPool::ExecutionPool(std::shared_ptr<const Compilation> compilation)
    : compilation_(std::move(compilation)) {}

ExecutionPool::~ExecutionPool() = default;

template <typename Use>
Status ExecutionPool::WithMember(const Use& use) const {
  return members_.With(
      [&] { return Result<std::unique_ptr<Member>>(std::make_unique<Member>(compilation_)); }, use);
}

Status ExecutionPool::Prepare(std::span<const Shape> input_shapes) const {
  return WithMember([&](Member& member) { return member.Prepare(input_shapes); });
}

Status ExecutionPool::Run(std::span<const InputBuffer> inputs,
                          std::span<OutputBuffer> outputs) const {
  return WithMember([&](Member& member) { return member.Run(inputs, outputs); });
}

}  // namespace nnferry
