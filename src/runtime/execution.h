#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/compilation.h"

namespace nnferry {

class SplitProgram;
struct Stage;

// A stage of an execution, and the buffers of its last run.
struct StageRun {
  const Stage* stage;
  const SplitProgram* program;
  std::span<const void* const> inputs;
  std::span<void* const> outputs;
};

// One running instance of a model: its shapes, scratch memory and variables. One thread uses it at
// a time. After an error it can be prepared or run again.
class Execution {
 public:
  explicit Execution(std::shared_ptr<const Compilation> compilation);
  ~Execution();

  // Sets the inputs' shapes, and compiles for them. It is cheap if they have not changed.
  Status Prepare(std::span<const Shape> input_shapes);

  // Known after Prepare, unless it depends on the inputs' values. Then Prepare leaves it empty, and
  // each Run sets it.
  const std::optional<Shape>& output_shape(size_t index) const;
  bool output_shape_is_dynamic(size_t index) const;

  // The buffers are as for Runner::Run. An output given as null stays inside the execution, where
  // output_data finds it until the next Prepare or Run; one with a dynamic shape must be null.
  // Nothing is allocated while shapes stay the same.
  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile = nullptr);
  const void* output_data(size_t index) const;

  const Compilation& compilation() const;
  // Valid until the next Prepare or Run. A stage whose shapes depend on values is left out before
  // its first run.
  std::vector<StageRun> stages() const;

  // Gives the variables their initial values.
  void ResetState();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nnferry
