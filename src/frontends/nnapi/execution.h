#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "abi/nnapi/support_library.h"
#include "frontends/nnapi/argument.h"
#include "frontends/nnapi/event.h"

namespace nnferry::nnapi {

// Android's bursts save a round trip to a driver's process. Here every execution is as quick.
struct Burst {
  using Handle = ANeuralNetworksBurst;

  std::shared_ptr<const Compilation> compilation;
  std::atomic_flag is_busy;
};

class Execution : public std::enable_shared_from_this<Execution> {
 public:
  using Handle = ANeuralNetworksExecution;

  Outcome Begin(const Compilation& compilation);
  Outcome SetBuffer(Side side, int32_t index, const ANeuralNetworksOperandType* type,
                    const void* buffer, size_t length);
  Outcome SetMemory(Side side, int32_t index, const ANeuralNetworksOperandType* type,
                    const Memory& memory, size_t offset, size_t length);
  Outcome SetReusable(bool reusable);
  Outcome SetPadded(bool padded);
  Outcome SetMeasured(bool measured);
  Outcome SetTimeout(uint64_t nanoseconds);
  Outcome SetLoopTimeout(uint64_t nanoseconds);

  Outcome Compute();
  Outcome ComputeInBurst(Burst& burst);
  Outcome Start(Event& event);
  // `timeout` counts from when the last dependency is signalled.
  Outcome StartAfter(std::vector<std::shared_ptr<const Event>> dependencies, uint64_t timeout,
                     Event& event);

  Outcome GetRank(int32_t index, uint32_t& rank) const;
  Outcome GetDimensions(int32_t index, uint32_t& dimensions) const;
  Outcome GetDuration(int32_t code, uint64_t& nanoseconds) const;

  Outcome CheckPreparing() const;
  const Compilation& compilation() const { return *compilation_; }

 private:
  enum class State { kPreparing, kComputing, kCompleted };

  // One computation, from when it is asked for.
  struct Launch {
    ExecutionMode mode;
    Clock::time_point deadline;
    std::optional<Clock::time_point> start;  // Only if it is timed.
    std::vector<std::shared_ptr<const Event>> dependencies;
    uint64_t timeout_after_dependencies = 0;
  };

  Outcome Set(Side side, int32_t index, Result<Argument> argument);
  tl::expected<Launch, Refusal> Enter(ExecutionMode mode);
  Outcome StartInBackground(Launch launch, Event& event);
  Outcome Complete(const Launch& launch) noexcept;
  Outcome Run(const Launch& launch);
  Outcome RunModel();
  Outcome CheckHasShape(int32_t index) const;
  Outcome CheckFits(size_t index) const;

  std::shared_ptr<const Compilation> compilation_;
  std::vector<std::optional<Argument>> inputs_;
  std::vector<std::optional<Argument>> outputs_;
  bool reusable_ = false;
  bool padded_ = false;
  bool measured_ = false;
  uint64_t timeout_ = 0;
  std::chrono::nanoseconds loop_timeout_ = kDefaultLoopTimeout;

  std::atomic<State> state_ = State::kPreparing;
  // The rest belongs to the computing thread until the state is kCompleted.
  const ExecutionPool* pool_ = nullptr;
  std::vector<InputBuffer> input_buffers_;
  std::vector<OutputBuffer> output_buffers_;
  int result_ = ANEURALNETWORKS_NO_ERROR;
  uint64_t total_nanoseconds_ = 0;
  uint64_t run_nanoseconds_ = 0;
};

}  // namespace nnferry::nnapi
