#include "frontends/nnapi/execution.h"

#include <algorithm>

#include "frontends/nnapi/compilation.h"
#include "frontends/nnapi/diagnostics.h"

namespace nnferry::nnapi {
namespace {

std::string Label(Side side, size_t index) {
  return fmt::format("{} {}", side == Side::kInput ? "input" : "output", index);
}

tl::unexpected<Refusal> Failed(const Error& error) {
  return tl::make_unexpected(Refusal(error, ANEURALNETWORKS_OP_FAILED));
}

}  // namespace

Outcome Execution::Begin(const Compilation& compilation) {
  NNF_TRY(compilation.CheckFinished());
  compilation_ = compilation.shared_from_this();
  inputs_.resize(compilation.model().inputs().size());
  outputs_.resize(compilation.model().outputs().size());
  output_buffers_.resize(outputs_.size());
  return {};
}

Outcome Execution::CheckPreparing() const {
  return state_ == State::kPreparing ? Outcome() : BadState("the execution has already started");
}

Outcome Execution::Set(Side side, int32_t index, Result<Argument> argument) {
  NNF_TRY(CheckPreparing());
  NNF_TRY(compilation_->TypeOf(side, index));
  std::optional<Argument>& slot = (side == Side::kInput ? inputs_ : outputs_)[index];
  if (!argument) return Within(Label(side, index), argument.error());
  if (slot) return BadState(Label(side, index) + " is already set");
  slot = *std::move(argument);
  return {};
}

Outcome Execution::SetBuffer(Side side, int32_t index, const ANeuralNetworksOperandType* type,
                             const void* buffer, size_t length) {
  if (buffer != nullptr) NNF_TRY(CheckPreparing());
  NNF_TRY(CheckBuffer(buffer, length));
  // An input is never written.
  const std::span bytes(static_cast<std::byte*>(const_cast<void*>(buffer)), length);
  return Set(
      side, index,
      Argument::InBuffer({compilation_, side, static_cast<uint32_t>(index)}, type, bytes, padded_));
}

Outcome Execution::SetMemory(Side side, int32_t index, const ANeuralNetworksOperandType* type,
                             const Memory& memory, size_t offset, size_t length) {
  return Set(side, index,
             Argument::InMemory({compilation_, side, static_cast<uint32_t>(index)}, type, memory,
                                offset, length, padded_));
}

Outcome Execution::SetReusable(bool reusable) {
  NNF_TRY(CheckPreparing());
  reusable_ = reusable;
  return {};
}

Outcome Execution::SetPadded(bool padded) {
  NNF_TRY(CheckPreparing());
  const auto is_set = &std::optional<Argument>::has_value;
  if (std::ranges::any_of(inputs_, is_set) || std::ranges::any_of(outputs_, is_set)) {
    return BadState("an input or output is already set");
  }
  padded_ = padded;
  return {};
}

Outcome Execution::SetMeasured(bool measured) {
  NNF_TRY(compilation_->CheckOneDevice());
  NNF_TRY(CheckPreparing());
  measured_ = measured;
  return {};
}

Outcome Execution::SetTimeout(uint64_t nanoseconds) {
  NNF_TRY(compilation_->CheckOneDevice());
  NNF_TRY(CheckPreparing());
  timeout_ = nanoseconds;
  return {};
}

Outcome Execution::SetLoopTimeout(uint64_t nanoseconds) {
  NNF_TRY(CheckPreparing());
  loop_timeout_ =
      std::chrono::nanoseconds(std::min<uint64_t>(nanoseconds, kMaximumLoopTimeout.count()));
  return {};
}

tl::expected<Execution::Launch, Refusal> Execution::Enter(ExecutionMode mode) {
  State state = state_;
  if (state == State::kCompleted && !reusable_)
    return BadState("the execution has run, and is not reusable");
  for (const Side side : {Side::kInput, Side::kOutput}) {
    const auto& arguments = side == Side::kInput ? inputs_ : outputs_;
    for (size_t i = 0; i < arguments.size() && state == State::kPreparing; ++i) {
      if (!arguments[i]) return Invalid("{} has not been set", Label(side, i));
    }
  }
  if (state == State::kComputing || !state_.compare_exchange_strong(state, State::kComputing)) {
    return BadState("the execution is still running");
  }
  Launch launch{mode, DeadlineIn(timeout_)};
  if (measured_ || WantsExecutionReports()) launch.start = Clock::now();
  return launch;
}

Outcome Execution::RunModel() {
  if (pool_ == nullptr) {
    std::vector<bool> omitted;
    for (const auto& input : inputs_) omitted.push_back(input->is_omitted());
    const Result<const ExecutionPool*> pool = compilation_->Variant(omitted);
    if (!pool) return Failed(pool.error());
    pool_ = *pool;
  }
  input_buffers_.clear();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i]->is_omitted()) continue;
    const Result<InputBuffer> buffer = inputs_[i]->AsInput();
    if (!buffer) return Failed(Within(Label(Side::kInput, i), buffer.error()).value());
    input_buffers_.push_back(*buffer);
  }
  for (size_t i = 0; i < outputs_.size(); ++i) output_buffers_[i] = outputs_[i]->AsOutput();
  if (const Status status = pool_->Run(input_buffers_, output_buffers_); !status)
    return Failed(status.error());
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Status status = outputs_[i]->CheckResult(output_buffers_[i]);
    if (!status) return Failed(Within(Label(Side::kOutput, i), status.error()).value());
  }
  for (size_t i = 0; i < outputs_.size(); ++i) NNF_TRY(CheckFits(i));
  return {};
}

Outcome Execution::Run(const Launch& launch) {
  for (const std::shared_ptr<const Event>& dependency : launch.dependencies) {
    const Outcome outcome = dependency->Wait(launch.deadline);
    if (outcome) continue;
    const bool is_late = Clock::now() >= launch.deadline;
    return Refuse(is_late ? ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT : ANEURALNETWORKS_OP_FAILED,
                  "a dependency failed: " + outcome.error().reason);
  }
  const TimeLimits limits(std::min(launch.deadline, DeadlineIn(launch.timeout_after_dependencies)),
                          loop_timeout_);
  NNF_TRY(TimeLimits::CheckDeadline());
  if (!launch.start) return RunModel();
  const Clock::time_point start = Clock::now();
  Outcome outcome = RunModel();
  run_nanoseconds_ = NanosecondsSince(start);
  return outcome;
}

Outcome Execution::Complete(const Launch& launch) noexcept {
  Outcome outcome = CatchAll([&] { return Run(launch); });
  result_ = CodeOf(outcome);
  for (size_t i = 0; i < outputs_.size(); ++i)
    outputs_[i]->Record(outcome ? &output_buffers_[i] : nullptr);
  if (launch.start) {
    total_nanoseconds_ = NanosecondsSince(*launch.start);
    if (launch.mode != ExecutionMode::kFenced) total_nanoseconds_ = run_nanoseconds_;
    ReportExecution(*compilation_, launch.mode, result_, NanosecondsSince(*launch.start),
                    run_nanoseconds_);
  }
  state_.store(State::kCompleted, std::memory_order_release);
  return outcome;
}

Outcome Execution::Compute() { return Complete(NNF_TRY(Enter(ExecutionMode::kSync))); }

Outcome Execution::ComputeInBurst(Burst& burst) {
  if (burst.compilation != compilation_) return Invalid("the burst is of another compilation");
  if (burst.is_busy.test_and_set()) return BadState("the burst is running another execution");
  Outcome outcome =
      CatchAll([&]() -> Outcome { return Complete(NNF_TRY(Enter(ExecutionMode::kBurst))); });
  burst.is_busy.clear();
  return outcome;
}

Outcome Execution::StartInBackground(Launch launch, Event& event) {
  const bool with_fence = launch.mode == ExecutionMode::kFenced;
  Outcome outcome = CatchAll([&] {
    return event.Start(
        [self = shared_from_this(), launch = std::move(launch)] { return self->Complete(launch); },
        with_fence);
  });
  if (!outcome) state_ = pool_ == nullptr ? State::kPreparing : State::kCompleted;
  return outcome;
}

Outcome Execution::Start(Event& event) {
  return StartInBackground(NNF_TRY(Enter(ExecutionMode::kAsync)), event);
}

Outcome Execution::StartAfter(std::vector<std::shared_ptr<const Event>> dependencies,
                              uint64_t timeout, Event& event) {
  if (timeout != 0) NNF_TRY(compilation_->CheckOneDevice());
  if (std::ranges::any_of(dependencies, &Event::HasFailed)) {
    return Refuse(ANEURALNETWORKS_OP_FAILED, "a dependency has already failed");
  }
  for (size_t i = 0; i < outputs_.size() && state_ == State::kPreparing; ++i) {
    if (!outputs_[i] || outputs_[i]->is_omitted() || outputs_[i]->type().is_specified()) continue;
    return Invalid("{} needs all its dimensions, but is {}", Label(Side::kOutput, i),
                   outputs_[i]->type().ToString());
  }
  Launch launch = NNF_TRY(Enter(ExecutionMode::kFenced));
  launch.dependencies = std::move(dependencies);
  launch.timeout_after_dependencies = timeout;
  return StartInBackground(std::move(launch), event);
}

Outcome Execution::CheckHasShape(int32_t index) const {
  if (state_ != State::kCompleted) return BadState("the execution has not completed");
  if (result_ != ANEURALNETWORKS_NO_ERROR && result_ != ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE) {
    return BadState("the execution failed");
  }
  NNF_TRY(compilation_->TypeOf(Side::kOutput, index));
  return {};
}

Outcome Execution::CheckFits(size_t index) const {
  const OutputBuffer& output = output_buffers_[index];
  if (output.fits || outputs_[index]->is_omitted()) return {};
  return Refuse(ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE,
                fmt::format("{} is {}, which does not fit in {} bytes", Label(Side::kOutput, index),
                            output.shape, output.bytes.size()));
}

Outcome Execution::GetRank(int32_t index, uint32_t& rank) const {
  NNF_TRY(CheckHasShape(index));
  rank = output_buffers_[index].shape.rank();
  return CheckFits(index);
}

Outcome Execution::GetDimensions(int32_t index, uint32_t& dimensions) const {
  NNF_TRY(CheckHasShape(index));
  const Shape& shape = output_buffers_[index].shape;
  if (shape.rank() == 0) return Invalid("{} is a scalar", Label(Side::kOutput, index));
  std::copy(shape.begin(), shape.end(), &dimensions);
  return CheckFits(index);
}

Outcome Execution::GetDuration(int32_t code, uint64_t& nanoseconds) const {
  if (code < ANEURALNETWORKS_DURATION_ON_HARDWARE ||
      code > ANEURALNETWORKS_FENCED_DURATION_IN_DRIVER) {
    return Invalid("{} is not a duration code", code);
  }
  nanoseconds = UINT64_MAX;
  if (state_ != State::kCompleted || result_ != ANEURALNETWORKS_NO_ERROR) {
    return BadState("the execution has not succeeded");
  }
  if (!measured_) return BadState("setMeasureTiming was not called");
  nanoseconds = code == ANEURALNETWORKS_DURATION_IN_DRIVER ? total_nanoseconds_ : run_nanoseconds_;
  return {};
}

}  // namespace nnferry::nnapi
