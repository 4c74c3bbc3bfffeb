#include "runtime/split_program.h"

#include <chrono>

#include "base/float_mode.h"
#include "base/log.h"
#include "base/time_limits.h"
#include "runtime/memory_plan.h"

namespace nnferry {

class SplitProgram::SplitRunner final : public Runner {
 public:
  explicit SplitRunner(const SplitProgram& program)
      : program_(program),
        memory_(program.crossing_bytes_),
        addresses_(program.graph_.tensors.size()) {
    for (const auto& [id, offset] : program.crossings_) addresses_[id] = memory_.data() + offset;
    for (Part& part : program.parts_) {
      parts_.push_back({part, std::vector<const void*>(part.boundary.inputs.size()),
                        std::vector<void*>(part.boundary.outputs.size())});
    }
  }

  Status Start() {
    for (RunningPart& running : parts_) NNF_TRY(Start(running));
    return {};
  }

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile) override {
    const Graph& graph = program_.graph_;
    // No part writes an input.
    for (size_t i = 0; i < inputs.size(); ++i) {
      addresses_[graph.inputs[i]] = const_cast<void*>(inputs[i]);
    }
    for (size_t i = 0; i < outputs.size(); ++i) addresses_[graph.outputs[i]] = outputs[i];
    for (RunningPart& running : parts_) {
      NNF_TRY(TimeLimits::CheckDeadline());
      const Boundary& ids = running.part.boundary;
      for (size_t i = 0; i < ids.inputs.size(); ++i) running.inputs[i] = addresses_[ids.inputs[i]];
      for (size_t i = 0; i < ids.outputs.size(); ++i) {
        running.outputs[i] = addresses_[ids.outputs[i]];
      }
      NNF_TRY(profile == nullptr ? RunPart(running, nullptr) : RunProfiled(running, *profile));
    }
    return {};
  }

 private:
  struct RunningPart {
    Part& part;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    std::unique_ptr<Runner> runner;
    bool has_moved = false;
  };

  Status Start(RunningPart& running) const {
    Part& part = running.part;
    if (!part.has_moved) {
      Result<std::unique_ptr<Runner>> runner = CatchAll([&] { return part.program->NewRunner(); });
      if (runner) {
        running.runner = *std::move(runner);
        return {};
      }
      NNF_TRY(program_.FallbackFor(part, runner.error()));
      program_.Move(part, "start", runner.error());
    }
    running.runner = NNF_TRY(part.fallback->NewRunner());
    running.has_moved = true;
    return {};
  }

  Status RunPart(RunningPart& running, Profile* profile) const {
    Part& part = running.part;
    if (running.has_moved != part.has_moved) NNF_TRY(Start(running));
    const size_t profiled = profile != nullptr ? profile->size() : 0;
    Status status = running.runner->Run(running.inputs, running.outputs, profile);
    if (status || running.has_moved) return status;

    // If the fallback fails too, the inputs are at fault, and the device keeps its part.
    const Program* fallback = NNF_TRY(program_.FallbackFor(part, status.error()));
    std::unique_ptr<Runner> runner = NNF_TRY(fallback->NewRunner());
    if (profile != nullptr) profile->resize(profiled);
    NNF_TRY(runner->Run(running.inputs, running.outputs, profile));
    program_.Move(part, "run", status.error());
    running.runner = std::move(runner);
    running.has_moved = true;
    return {};
  }

  Status RunProfiled(RunningPart& running, Profile& profile) const {
    const size_t first = profile.size();
    const auto start = std::chrono::steady_clock::now();
    NNF_TRY(RunPart(running, &profile));
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (profile.size() == first) {  // The device does not time its layers.
      Operation& whole = profile.emplace_back();
      whole.label = program_.graph_.nodes[running.part.nodes.front()].label;
      whole.kernel = "whole partition";
      whole.seconds = elapsed.count();
    }
    for (Operation& operation : std::span(profile).subspan(first)) {
      operation.device =
          running.has_moved ? program_.target_.devices().fallback.get() : running.part.device;
    }
    return {};
  }

  const SplitProgram& program_;
  Storage memory_;
  std::vector<void*> addresses_;  // By TensorId.
  std::vector<RunningPart> parts_;
};

Result<std::unique_ptr<SplitProgram>> SplitProgram::Create(Graph graph, Target& target) {
  Partitioning partitioning = NNF_TRY(PartitionGraph(graph, target.devices(), target.options()));
  std::unique_ptr<SplitProgram> program(
      new SplitProgram(std::move(graph), std::move(partitioning), target));
  for (Part& part : program->parts_) NNF_TRY(program->Compile(part));
  if (target.options().log_placement) {
    for (const std::string& line : DescribePartitioning(program->graph_, program->placement())) {
      if (target.IsNews(line)) LogPlacement(line);
    }
  }
  return program;
}

SplitProgram::SplitProgram(Graph graph, Partitioning partitioning, Target& target)
    : graph_(std::move(graph)), partitioning_(std::move(partitioning)), target_(target) {
  const std::vector<Partitioning::Part>& parts = partitioning_.parts;
  if (parts.size() == 1) {
    parts_.emplace_back(parts[0], Boundary{graph_.inputs, graph_.outputs});
    return;
  }
  const Dataflow flow(graph_);
  for (const Partitioning::Part& part : parts)
    parts_.emplace_back(part, flow.BoundaryOf(part.nodes));
  PlanCrossings();
}

void SplitProgram::PlanCrossings() {
  constexpr int kNone = -1;
  std::vector<bool> returned(graph_.tensors.size());
  for (const TensorId id : graph_.outputs) returned[id] = true;
  std::vector<int> places(graph_.tensors.size(), kNone);
  std::vector<Lifetime> lifetimes;
  for (int step = 0; step < std::ssize(parts_); ++step) {
    for (const TensorId id : parts_[step].boundary.inputs) {
      if (places[id] != kNone) lifetimes[places[id]].last_step = step;
    }
    for (const TensorId id : parts_[step].boundary.outputs) {
      if (returned[id]) continue;
      places[id] = static_cast<int>(lifetimes.size());
      lifetimes.push_back({graph_[id].byte_size(), step, step});
      crossings_.emplace_back(id, 0);
    }
  }
  const MemoryPlan plan = PlanMemory(lifetimes);
  for (auto& [id, offset] : crossings_) offset = plan.offsets[places[id]];
  crossing_bytes_ = plan.bytes;
}

Status SplitProgram::Compile(Part& part) {
  Result<std::unique_ptr<Program>> program = CompileOn(*part.device, part);
  if (program) {
    part.program = *std::move(program);
    return {};
  }
  NNF_TRY(FallbackFor(part, program.error()));
  Move(part, "compile", program.error());
  return {};
}

Result<std::unique_ptr<Program>> SplitProgram::CompileOn(const Device& device,
                                                         const Part& part) const {
  const KernelFloatMode float_mode;
  return target_.Compile(
      device, parts_.size() == 1 ? graph_ : ExtractGraph(graph_, part.nodes, part.boundary));
}

std::string SplitProgram::NameOf(const Part& part) const {
  const std::string& first = graph_.nodes[part.nodes.front()].label;
  if (part.nodes.size() == 1) return first;
  return fmt::format("{} to {}", first, graph_.nodes[part.nodes.back()].label);
}

Result<const Program*> SplitProgram::FallbackFor(Part& part, const Error& error) const {
  const Device* fallback = target_.devices().fallback.get();
  if (fallback == nullptr || fallback == part.device || error.code == ErrorCode::kTimedOut)
    return Failure(error);
  const std::lock_guard lock(mutex_);
  if (!part.fallback) part.fallback = NNF_TRY(CompileOn(*fallback, part));
  return part.fallback.get();
}

void SplitProgram::Move(Part& part, std::string_view step, const Error& error) const {
  const std::lock_guard lock(mutex_);
  if (part.has_moved) return;
  part.failure = fmt::format("it failed to {}: {}", step, error.message);
  part.has_moved = true;
  const std::string warning =
      fmt::format("moving {} from {} to {}", NameOf(part), part.device->info().name,
                  target_.devices().fallback->info().name);
  if (target_.IsNews(warning)) Log(LogLevel::kWarning, warning + ": " + part.failure);
}

Result<std::unique_ptr<Runner>> SplitProgram::NewRunner() const {
  auto runner = std::make_unique<SplitRunner>(*this);
  NNF_TRY(runner->Start());
  return runner;
}

Partitioning SplitProgram::placement() const {
  Partitioning now = partitioning_;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (!part.has_moved) continue;
    now.parts[i].device = target_.devices().fallback.get();
    for (const size_t node : part.nodes) now.refusals[node].push_back({part.device, part.failure});
  }
  return now;
}

}  // namespace nnferry
