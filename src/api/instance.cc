#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "api/model.h"
#include "api/placement.h"
#include "runtime/execution.h"
#include "runtime/verification.h"

namespace nnferry {
namespace {

// The shapes that an input may have. With no shape, any.
struct ShapeRule {
  std::optional<Shape> shape;
  uint32_t dynamic_axes = 0;

  bool IsDynamic(int axis) const { return (dynamic_axes >> axis & 1) != 0; }

  bool Allows(const Shape& given) const {
    if (!shape) return true;
    if (given.rank() != shape->rank()) return false;
    for (int axis = 0; axis < given.rank(); ++axis) {
      if (!IsDynamic(axis) && given[axis] != (*shape)[axis]) return false;
    }
    return true;
  }

  std::string ToString() const {  // "[any, 32, 32, 3]"
    std::vector<std::string> dims;
    dims.reserve(shape->rank());
    for (int axis = 0; axis < shape->rank(); ++axis) {
      dims.push_back(IsDynamic(axis) ? "any" : std::to_string((*shape)[axis]));
    }
    return fmt::format("[{}]", fmt::join(dims, ", "));
  }
};

Result<Shape> CheckInput(const TensorView& input, DataType type, const ShapeRule& rule) {
  if (input.type != type) {
    return Invalid("the model takes {}, not {}", NameOf(type), NameOf(input.type));
  }
  const Shape shape = NNF_TRY(Shape::From(input.shape));
  if (!rule.Allows(shape)) {
    return Invalid("the model takes shape {}, not {}", rule.ToString(), shape);
  }
  const size_t size = static_cast<size_t>(shape.elements()) * SizeOf(type);
  if (input.bytes.size() != size) {
    return Invalid("{} {} takes {} bytes, not {}", NameOf(type), shape, size, input.bytes.size());
  }
  if (reinterpret_cast<uintptr_t>(input.bytes.data()) % SizeOf(type) != 0) {
    return Invalid("its data is not aligned for {}", NameOf(type));
  }
  return shape;
}

}  // namespace

class Instance::Impl {
 public:
  explicit Impl(std::shared_ptr<const Model::Impl> model)
      : model_(std::move(model)),
        execution_(model_->compilation),
        input_shapes_(model_->inputs.size()),
        input_data_(model_->inputs.size()),
        no_output_buffers_(model_->outputs.size()) {
    const Graph& graph = model_->compilation->graph();
    for (const TensorId id : graph.inputs) {
      rules_.push_back({graph[id].shape, graph[id].dynamic_axes});
    }
    outputs_.reserve(model_->outputs.size());
  }

  Status Run(std::span<const TensorView> inputs, Profile* profile = nullptr) {
    Status status = CatchAll([&] { return Execute(inputs, profile); });
    outputs_.clear();
    if (status) CollectOutputs();
    return status;
  }

  Result<std::vector<LayerTime>> RunProfiled(std::span<const TensorView> inputs) {
    Profile profile;
    NNF_TRY(Run(inputs, &profile));
    std::vector<LayerTime> layers;
    for (const Operation& operation : profile) {
      const auto [known, is_new] = roofs_.try_emplace(operation.device);
      std::optional<Roof>& roof = known->second;
      if (is_new) roof = operation.device->MeasureRoof();
      layers.push_back({operation.label, operation.shapes, operation.kernel, operation.seconds,
                        roof ? roof->Seconds(operation.work) / operation.threads : 0,
                        operation.device->info().name});
    }
    return layers;
  }

  Result<Verification> RunVerified(std::span<const TensorView> inputs,
                                   std::optional<double> float_tolerance) {
    NNF_TRY(Run(inputs));
    const double usual = model_->compilation->options().allow_fp16 ? 2e-2 : 2e-4;
    return VerifyLastRun(execution_, float_tolerance.value_or(usual));
  }

  std::vector<NodePlacement> Placement() const { return DescribePlacement(execution_); }

  Status ResizeInput(size_t index, std::span<const int64_t> dims) {
    if (index >= rules_.size()) {
      return Invalid("there is no input {}: the model has {}", index, rules_.size());
    }
    const Result<Shape> shape = Shape::From(dims);
    if (!shape) return AtInput(index, shape.error());
    ShapeRule& rule = rules_[index];
    if (rule.shape && rule.shape->rank() != shape->rank()) rule.dynamic_axes = 0;
    rule.shape = *shape;
    return {};
  }

  void ResetState() { execution_.ResetState(); }
  std::span<const TensorView> outputs() const { return outputs_; }

 private:
  Failure AtInput(size_t index, const Error& error) const {
    return Within(fmt::format("input {} ({})", index, model_->inputs[index].name), error);
  }

  // Running would overwrite such an input while reading it.
  bool IsInsideOutput(const TensorView& input) const {
    const auto address = reinterpret_cast<uintptr_t>(input.bytes.data());
    return std::any_of(outputs_.begin(), outputs_.end(), [&](const TensorView& output) {
      return address - reinterpret_cast<uintptr_t>(output.bytes.data()) < output.bytes.size();
    });
  }

  Status Execute(std::span<const TensorView> inputs, Profile* profile) {
    if (inputs.size() != rules_.size()) {
      return Invalid("the model takes {} input(s), not {}", rules_.size(), inputs.size());
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Result<Shape> shape = CheckInput(inputs[i], model_->inputs[i].type, rules_[i]);
      if (!shape) return AtInput(i, shape.error());
      input_shapes_[i] = *shape;
      input_data_[i] = inputs[i].bytes.data();
      if (IsInsideOutput(inputs[i])) {
        fed_back_[i].assign(inputs[i].bytes.begin(), inputs[i].bytes.end());
        input_data_[i] = fed_back_[i].data();
      }
    }
    NNF_TRY(execution_.Prepare(input_shapes_));
    return execution_.Run(input_data_, no_output_buffers_, profile);
  }

  void CollectOutputs() {
    for (size_t i = 0; i < model_->outputs.size(); ++i) {
      const DataType type = model_->outputs[i].type;
      const Shape& shape = *execution_.output_shape(i);
      const auto* data = static_cast<const std::byte*>(execution_.output_data(i));
      const size_t size = static_cast<size_t>(shape.elements()) * SizeOf(type);
      outputs_.push_back({type, {shape.begin(), shape.end()}, {data, size}});
    }
  }

  std::shared_ptr<const Model::Impl> model_;
  Execution execution_;
  std::vector<ShapeRule> rules_;
  Shapes input_shapes_;
  std::vector<const void*> input_data_;
  // Copies of the inputs that were outputs of the run before, as a recurrent model's are.
  std::vector<std::vector<std::byte>> fed_back_{input_data_.size()};
  std::vector<void*> no_output_buffers_;
  std::vector<TensorView> outputs_;
  std::map<const Device*, std::optional<Roof>> roofs_;
};

Result<Instance> Model::NewInstance() const {
  return CatchAll(
      [&]() -> Result<Instance> { return Instance(std::make_unique<Instance::Impl>(impl_)); });
}

Instance::Instance(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Instance::Instance(Instance&& other) noexcept = default;
Instance& Instance::operator=(Instance&& other) noexcept = default;
Instance::~Instance() = default;

Status Instance::Run(std::span<const TensorView> inputs) { return impl_->Run(inputs); }

Result<std::vector<LayerTime>> Instance::RunProfiled(std::span<const TensorView> inputs) {
  return CatchAll([&] { return impl_->RunProfiled(inputs); });
}

Result<Verification> Instance::RunVerified(std::span<const TensorView> inputs,
                                           std::optional<double> float_tolerance) {
  return CatchAll([&] { return impl_->RunVerified(inputs, float_tolerance); });
}

Result<std::vector<NodePlacement>> Instance::Placement() const {
  return CatchAll([&]() -> Result<std::vector<NodePlacement>> { return impl_->Placement(); });
}

std::span<const TensorView> Instance::outputs() const { return impl_->outputs(); }

Status Instance::ResizeInput(size_t index, std::span<const int64_t> shape) {
  return CatchAll([&] { return impl_->ResizeInput(index, shape); });
}

Status Instance::ResetState() {
  return CatchAll([&]() -> Status {
    impl_->ResetState();
    return {};
  });
}

}  // namespace nnferry
