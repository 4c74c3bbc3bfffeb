#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/split_program.h"
#include "runtime/stages.h"

namespace nnferry {

// A tensor on its way into or out of a stage.
struct Slot {
  std::optional<Shape> shape;
  const void* data = nullptr;
};

// A stage compiled for one set of input shapes, and of the values that decide its shapes.
struct Plan {
  Shapes input_shapes;
  std::vector<Buffer> input_values;  // Absent for the inputs that decide nothing.
  Shapes output_shapes;
  std::unique_ptr<SplitProgram> program;
};

// Compiles a stage on demand, and keeps the latest plans for all the executions of a model.
class StageCompiler {
 public:
  StageCompiler(Stage stage, Target& target);

  const Stage& stage() const { return stage_; }
  // Whether it cannot be planned before its inputs have values.
  bool needs_values() const { return needs_values_; }

  bool Fits(const Plan& plan, std::span<const Slot> slots) const;
  // Thread-safe.
  Result<std::shared_ptr<const Plan>> PlanFor(std::span<const Slot> slots);

 private:
  Result<std::shared_ptr<const Plan>> Compile(std::span<const Slot> slots);

  Stage stage_;
  Target& target_;
  bool needs_values_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Plan>> plans_;  // The last used comes first.
};

}  // namespace nnferry
