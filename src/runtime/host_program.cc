#include "runtime/host_program.h"

#include <algorithm>
#include <chrono>

#include "base/integer_math.h"
#include "base/thread_pool.h"
#include "base/time_limits.h"
#include "runtime/memory_plan.h"
#include "runtime/sharing_policy.h"

namespace nnferry {
namespace {

// Makes every view's parent a tensor with memory of its own, and each such tensor its own parent.
void ResolveViews(std::vector<View>& views) {
  std::vector<TensorId> path;
  for (TensorId id = 0; id < std::ssize(views); ++id) {
    if (views[id].parent == kNoTensor) views[id] = {id, 0};
  }
  for (TensorId id = 0; id < std::ssize(views); ++id) {
    TensorId at = id;
    for (; views[at].parent != at; at = views[at].parent) path.push_back(at);
    for (int64_t offset = 0; !path.empty(); path.pop_back()) {
      offset += views[path.back()].offset;
      views[path.back()] = {at, offset};
    }
  }
}

// Shares the step's time among its operations, as its threads' time was shared.
Status RunTimed(const Step& step, Frame frame, Profile& profile) {
  const size_t count = step.operations.size();
  std::vector<std::atomic<int64_t>> busy(count);
  if (count > 1) frame.nanoseconds = busy.data();
  const auto start = std::chrono::steady_clock::now();
  NNF_TRY(step.Run(frame));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  int64_t total = 0;
  for (std::atomic<int64_t>& nanoseconds : busy) total += ++nanoseconds;
  for (size_t i = 0; i < count; ++i) {
    Operation& operation = profile.emplace_back(step.operations[i]);
    operation.threads = step.workers;
    operation.seconds = elapsed.count() * static_cast<double>(busy[i]) / static_cast<double>(total);
  }
  return {};
}

class HostProgram final : public Program {
 public:
  HostProgram(const Graph& graph, Steps steps, std::vector<View> views)
      : steps_(std::move(steps)), tensor_count_(graph.tensors.size()) {
    for (const std::unique_ptr<Step>& step : steps_) {
      scratch_bytes_ =
          std::max(scratch_bytes_, RoundUp(step->scratch_bytes, kCacheLine) * step->workers);
      workers_ = std::max(workers_, step->workers);
    }
    views.resize(tensor_count_);
    ResolveViews(views);
    Place(graph, views);
  }

  Result<std::unique_ptr<Runner>> NewRunner() const override {
    return std::make_unique<HostRunner>(*this);
  }

 private:
  // A tensor that lies `offset` bytes into the arena, or into one of the caller's buffers.
  struct Placement {
    TensorId id;
    int64_t offset;
    size_t buffer = 0;
  };

  class HostRunner final : public Runner {
   public:
    explicit HostRunner(const HostProgram& program)
        : program_(program),
          memory_(program.arena_bytes_ + program.scratch_bytes_),
          addresses_(program.tensor_count_),
          policy_(program.workers_) {
      for (const auto& [id, data] : program.constants_) addresses_[id] = Writable(data.data());
      for (const Placement& at : program.in_arena_) addresses_[at.id] = memory_.data() + at.offset;
    }

    Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
               Profile* profile) override {
      for (const Placement& at : program_.in_inputs_) {
        addresses_[at.id] = Writable(inputs[at.buffer]) + at.offset;
      }
      for (const Placement& at : program_.in_outputs_) {
        addresses_[at.id] = Writable(outputs[at.buffer]) + at.offset;
      }
      if (program_.workers_ == 1 || profile != nullptr) return RunSteps(profile);
      const WorkingAlone alone(!policy_.shares());
      const auto start = std::chrono::steady_clock::now();
      NNF_TRY(RunSteps(nullptr));
      policy_.Record(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      return {};
    }

   private:
    Status RunSteps(Profile* profile) {
      std::byte* scratch = memory_.data() + program_.arena_bytes_;
      for (const std::unique_ptr<Step>& step : program_.steps_) {
        NNF_TRY(TimeLimits::CheckDeadline());
        const Frame frame{addresses_, scratch, RoundUp(step->scratch_bytes, kCacheLine)};
        NNF_TRY(profile == nullptr ? step->Run(frame) : RunTimed(*step, frame, *profile));
      }
      return {};
    }

    // One table holds every address. No step writes an input or a constant.
    static std::byte* Writable(const void* data) {
      return static_cast<std::byte*>(const_cast<void*>(data));
    }

    const HostProgram& program_;
    Storage memory_;
    std::vector<std::byte*> addresses_;
    SharingPolicy policy_;
  };

  void Place(const Graph& graph, const std::vector<View>& views) {
    struct Home {
      std::vector<Placement>* placements = nullptr;
      size_t buffer = 0;
    };
    std::vector<Home> homes(tensor_count_);
    for (size_t i = 0; i < graph.inputs.size(); ++i) homes[graph.inputs[i]] = {&in_inputs_, i};
    for (size_t i = 0; i < graph.outputs.size(); ++i) homes[graph.outputs[i]] = {&in_outputs_, i};

    std::vector<Lifetime> lifetimes;
    std::vector<bool> placed(tensor_count_);
    for (int step = 0; step < std::ssize(steps_); ++step) {
      for (const TensorId id : steps_[step]->tensors) {
        if (id == kNoTensor) continue;
        const auto [root, offset] = views[id];
        const bool is_new = !placed[id];
        placed[id] = true;
        if (const Buffer& data = graph[root].data) {
          if (is_new) constants_.emplace_back(id, data.Slice(offset, data.size() - offset));
          continue;
        }
        Home& home = homes[root];
        if (home.placements == nullptr) {
          home = {&in_arena_, lifetimes.size()};
          lifetimes.push_back({graph[root].byte_size(), step, step});
        }
        if (home.placements == &in_arena_) lifetimes[home.buffer].last_step = step;
        if (is_new) home.placements->push_back({id, offset, home.buffer});
      }
    }
    const MemoryPlan plan = PlanMemory(lifetimes);
    for (Placement& at : in_arena_) at.offset += plan.offsets[at.buffer];
    arena_bytes_ = plan.bytes;
  }

  Steps steps_;
  size_t tensor_count_;
  std::vector<std::pair<TensorId, Buffer>> constants_;
  std::vector<Placement> in_arena_;
  std::vector<Placement> in_inputs_;
  std::vector<Placement> in_outputs_;
  int64_t arena_bytes_ = 0;
  int64_t scratch_bytes_ = 0;
  int workers_ = 1;
};

}  // namespace

std::unique_ptr<Program> MakeHostProgram(const Graph& graph, Steps steps, std::vector<View> views) {
  return std::make_unique<HostProgram>(graph, std::move(steps), std::move(views));
}

}  // namespace nnferry
