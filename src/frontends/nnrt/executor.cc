#include "frontends/nnrt/executor.h"

#include "base/time_limits.h"

namespace nnferry::nnrt {
namespace {

using Clock = TimeLimits::Clock;

DimRange RangeOf(const NN_TensorDesc& input) {
  DimRange range;
  const NN_TensorDesc shaped = WithShape(input);
  for (const int32_t length : shaped.shape) {
    range.least.push_back(length == -1 ? 1 : length);
    range.greatest.push_back(length == -1 ? kMaxElements : length);
  }
  return range;
}

Status CheckIndex(std::string_view side, size_t index, size_t count) {
  return index < count ? Status() : Invalid("there is no {} {}", side, index);
}

struct QueuedRun {
  void operator()() {
    const Outcome<> outcome = CatchAll([&]() -> Outcome<> {
      const TimeLimits limits(deadline, Clock::duration::max());
      NNF_TRY(TimeLimits::CheckDeadline());
      NNF_TRY(session->Run(inputs, outputs));
      NNF_TRY(TimeLimits::CheckDeadline());
      return {};
    });
    if (!outcome) Report("OH_NNExecutor_RunAsync", outcome.error());
    on_done(user_data, outcome ? OH_NN_SUCCESS : outcome.error().code,
            reinterpret_cast<void**>(outputs.data()), static_cast<int32_t>(outputs.size()));
  }

  std::shared_ptr<Session> session;
  std::vector<NN_Tensor*> inputs;
  std::vector<NN_Tensor*> outputs;
  Clock::time_point deadline;
  NN_OnRunDone on_done;
  void* user_data;
};

}  // namespace

Outcome<OH_NNExecutor*> calls::Executor_Construct(OH_NNCompilation* compilation) {
  if (!compilation->compiled) return Invalid("the compilation is not built");
  const Compiled& compiled = *compilation->compiled;
  auto executor = std::make_unique<OH_NNExecutor>();
  executor->session = std::make_shared<Session>(compilation->compiled);
  for (const NN_TensorDesc& input : compiled.inputs) executor->ranges.push_back(RangeOf(input));
  executor->inputs = std::vector<Binding>(compiled.inputs.size());
  executor->outputs = std::vector<Binding>(compiled.outputs.size());
  return executor.release();
}

Outcome<> calls::Executor_Destroy(OH_NNExecutor** executor) {
  delete *executor;
  *executor = nullptr;
  return {};
}

Outcome<> calls::Executor_GetInputCount(const OH_NNExecutor* executor, size_t* count) {
  *count = executor->inputs.size();
  return {};
}

Outcome<> calls::Executor_GetOutputCount(const OH_NNExecutor* executor, size_t* count) {
  *count = executor->outputs.size();
  return {};
}

Outcome<NN_TensorDesc*> calls::Executor_CreateInputTensorDesc(const OH_NNExecutor* executor,
                                                              size_t index) {
  NNF_TRY(CheckIndex("input", index, executor->inputs.size()));
  return new NN_TensorDesc(WithShape(executor->session->compiled().inputs[index]));
}

Outcome<NN_TensorDesc*> calls::Executor_CreateOutputTensorDesc(const OH_NNExecutor* executor,
                                                               size_t index) {
  NNF_TRY(CheckIndex("output", index, executor->outputs.size()));
  NN_TensorDesc description = executor->session->compiled().outputs[index];
  description.shape = executor->session->output_shape(index);
  return new NN_TensorDesc(std::move(description));
}

// OpenHarmony's own tests pass pointers that are already set, whatever its header says.
Outcome<> calls::Executor_GetInputDimRange(const OH_NNExecutor* executor, size_t index,
                                           size_t** least, size_t** greatest, size_t* rank) {
  NNF_TRY(CheckIndex("input", index, executor->inputs.size()));
  const DimRange& range = executor->ranges[index];
  *least = const_cast<size_t*>(range.least.data());
  *greatest = const_cast<size_t*>(range.greatest.data());
  *rank = range.least.size();
  return {};
}

Outcome<> calls::Executor_GetOutputShape(OH_NNExecutor* executor, uint32_t index, int32_t** shape,
                                         uint32_t* rank) {
  NNF_TRY(CheckUnset(*shape));
  NNF_TRY(CheckIndex("output", index, executor->outputs.size()));
  const std::vector<int32_t>& dims = executor->session->output_shape(index);
  *shape = const_cast<int32_t*>(dims.data());
  *rank = dims.size();
  return {};
}

Outcome<> calls::Executor_SetOnRunDone(OH_NNExecutor* executor, NN_OnRunDone on_run_done) {
  executor->on_run_done = on_run_done;
  return {};
}

// The devices are in this process, so there is no service that could die.
Outcome<> calls::Executor_SetOnServiceDied(OH_NNExecutor* /*executor*/,
                                           NN_OnServiceDied /*on_died*/) {
  return {};
}

Outcome<> calls::Executor_RunSync(OH_NNExecutor* executor, NN_Tensor** inputs, size_t input_count,
                                  NN_Tensor** outputs, size_t output_count) {
  NNF_TRY(executor->session->Run(std::span(inputs, input_count), std::span(outputs, output_count)));
  return {};
}

Outcome<> calls::Executor_RunAsync(OH_NNExecutor* executor, NN_Tensor** inputs, size_t input_count,
                                   NN_Tensor** outputs, size_t output_count, int32_t timeout,
                                   void* user_data) {
  NNF_TRY(executor->session->Check({inputs, input_count}, {outputs, output_count}));
  if (executor->on_run_done == nullptr) {
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "OH_NNExecutor_SetOnRunDone has not been called");
  }
  const Clock::time_point deadline =
      timeout > 0 ? Clock::now() + std::chrono::milliseconds(timeout) : Clock::time_point::max();
  executor->queue.Push(QueuedRun{executor->session,
                                 {inputs, inputs + input_count},
                                 {outputs, outputs + output_count},
                                 deadline,
                                 executor->on_run_done,
                                 user_data});
  return {};
}

}  // namespace nnferry::nnrt
