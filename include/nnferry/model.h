#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nnferry/export.h"
#include "nnferry/result.h"
#include "nnferry/settings.h"
#include "nnferry/tensor_view.h"

namespace nnferry {

struct TensorDescription {
  std::string name;
  DataType type = DataType::kFloat32;
  // An input's shape as the model states it, or an output's for such inputs. Empty if it is not
  // known before a run.
  std::optional<std::vector<int64_t>> shape;
  // The axes of an input that may have any length.
  std::vector<int> dynamic_axes;
  // real = (stored - zero_point) * scale. There is no pair, one, or one for each index along
  // `quantized_axis`.
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int quantized_axis = 0;
};

// One layer of a profiled run: a node of the model, with any that were fused into it.
struct LayerTime {
  std::string node;
  std::string shapes;
  std::string kernel;
  double seconds = 0;
  // What its multiply-adds, or else its bytes, would take at the device's measured best. Zero if
  // the device does not say.
  double roof_seconds = 0;
};

// One running copy of a model, with its own memory and state. One thread uses it at a time. It
// keeps its model alive, and can be run again after an error.
class Instance {
 public:
  class Impl;
  explicit Instance(std::unique_ptr<Impl> impl);
  NNFERRY_API Instance(Instance&& other) noexcept;
  NNFERRY_API Instance& operator=(Instance&& other) noexcept;
  NNFERRY_API ~Instance();

  // Takes the model's inputs in order. Each has its description's type and shape, apart from the
  // dynamic axes, and may be an output of the last run. Nothing is allocated while the shapes stay
  // as they were in that run.
  NNFERRY_API Status Run(std::span<const TensorView> inputs);

  // Runs as Run does, a little more slowly, and times each layer.
  NNFERRY_API Result<std::vector<LayerTime>> RunProfiled(std::span<const TensorView> inputs);

  // What the last run gave, valid until the next. Empty unless that run succeeded.
  NNFERRY_API std::span<const TensorView> outputs() const;

  // Makes Run expect this shape for an input, even where the model declares no dynamic axis. If the
  // model's operators cannot follow, Run says why.
  NNFERRY_API Status ResizeInput(size_t index, std::span<const int64_t> shape);

  // Gives the model's variables their initial values.
  NNFERRY_API Status ResetState();

 private:
  std::unique_ptr<Impl> impl_;
};

// A model compiled for one device. It is immutable: threads share it, and copies are cheap.
class Model {
 public:
  struct Impl;
  explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  // The format is recognised by content. The file is mapped, so it must not be overwritten in place
  // while the model lives.
  NNFERRY_API static Result<Model> Load(const std::string& path, const Settings& settings = {});
  // Copies the bytes.
  NNFERRY_API static Result<Model> FromBytes(std::span<const std::byte> bytes,
                                             const Settings& settings = {});

  NNFERRY_API std::span<const TensorDescription> inputs() const;
  NNFERRY_API std::span<const TensorDescription> outputs() const;
  NNFERRY_API const DeviceDescription& device() const;

  NNFERRY_API Result<Instance> NewInstance() const;

 private:
  std::shared_ptr<const Impl> impl_;
};

}  // namespace nnferry
