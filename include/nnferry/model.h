#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nnferry/export.h"
#include "nnferry/inspection.h"
#include "nnferry/result.h"
#include "nnferry/settings.h"
#include "nnferry/signature.h"
#include "nnferry/tensor_description.h"
#include "nnferry/tensor_view.h"

namespace nnferry {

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

  // Runs as Run does, and compares each layer with the reference. `float_tolerance` is a fraction
  // of a layer's largest value; the default suits float32, or float16 with allow_fp16.
  NNFERRY_API Result<Verification> RunVerified(std::span<const TensorView> inputs,
                                               std::optional<double> float_tolerance = {});

  // Where each node runs, in running order, for the shapes of the last run and after any fallback.
  NNFERRY_API Result<std::vector<NodePlacement>> Placement() const;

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

// A model compiled for its devices. It is immutable: threads share it, and copies are cheap.
class Model {
 public:
  struct Impl;
  explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  // The format is recognised by content. The file is not needed afterwards.
  NNFERRY_API static Result<Model> Load(const std::string& path, const Settings& settings = {});
  // Copies the bytes.
  NNFERRY_API static Result<Model> FromBytes(std::span<const std::byte> bytes,
                                             const Settings& settings = {});
  // Reads them where they lie. They must stay as they are while the model or an instance lives.
  NNFERRY_API static Result<Model> FromBorrowedBytes(std::span<const std::byte> bytes,
                                                     const Settings& settings = {});

  NNFERRY_API std::span<const TensorDescription> inputs() const;
  NNFERRY_API std::span<const TensorDescription> outputs() const;
  // All that the file has, whichever was loaded.
  NNFERRY_API std::span<const Signature> signatures() const;
  // Whether an instance keeps variables from one run to the next.
  NNFERRY_API bool has_state() const;
  // The first choice. Instance::Placement tells what really runs where.
  NNFERRY_API const DeviceDescription& device() const;

  NNFERRY_API Result<Instance> NewInstance() const;

 private:
  std::shared_ptr<const Impl> impl_;
};

}  // namespace nnferry
