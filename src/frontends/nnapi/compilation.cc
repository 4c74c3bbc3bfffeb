#include "frontends/nnapi/compilation.h"

#include "frontends/nnapi/diagnostics.h"
#include "frontends/nnapi/host.h"
#include "frontends/nnapi/lowering.h"
#include "frontends/nnapi/timeouts.h"

namespace nnferry::nnapi {

Outcome Compilation::CheckUnfinished() const {
  return finished_ ? BadState("the compilation is already finished") : Outcome();
}

Outcome Compilation::CheckFinished() const {
  return finished_ ? Outcome() : BadState("the compilation is not finished");
}

Status Compilation::CheckOneDevice() const {
  if (has_named_devices_ && devices_.candidates.size() == 1) return {};
  return Invalid("this needs a compilation that createForDevices made for one device");
}

Outcome Compilation::Begin(const Model& model, Devices devices) {
  NNF_TRY(model.CheckFinished());
  model_ = model.shared_from_this();
  options_ = NNF_TRY(OptionsFromEnvironment());
  options_.allow_fp16 = options_.allow_fp16 || model.is_relaxed();
  has_named_devices_ = !devices.empty();
  devices_ = has_named_devices_ ? DeviceChoice{.candidates = std::move(devices)}
                                : NNF_TRY(TheHost().choose(options_));
  return {};
}

Outcome Compilation::SetPreference(int32_t code) {
  constexpr Preference kPreferences[] = {Preference::kLowPower, Preference::kFastSingleAnswer,
                                         Preference::kSustainedSpeed};
  NNF_TRY(CheckUnfinished());
  if (code < 0 || code >= std::ssize(kPreferences)) return Invalid("{} is not a preference", code);
  options_.execution_preference = kPreferences[code];
  return {};
}

Outcome Compilation::SetPriority(int code) {
  NNF_TRY(CheckUnfinished());
  const Priority priority = code == ANEURALNETWORKS_PRIORITY_LOW      ? Priority::kLow
                            : code == ANEURALNETWORKS_PRIORITY_MEDIUM ? Priority::kMedium
                            : code == ANEURALNETWORKS_PRIORITY_HIGH   ? Priority::kHigh
                                                                      : Priority::kDefault;
  if (priority == Priority::kDefault) return Invalid("{} is not a priority", code);
  options_.execution_priority = priority;
  return {};
}

Outcome Compilation::SetTimeout(uint64_t nanoseconds) {
  NNF_TRY(CheckUnfinished());
  NNF_TRY(CheckOneDevice());
  timeout_ = nanoseconds;
  return {};
}

Outcome Compilation::SetCaching(const char& folder, const uint8_t& token) {
  NNF_TRY(CheckUnfinished());
  options_.cache_dir = &folder;
  options_.cache_token.assign(&token, &token + ANEURALNETWORKS_BYTE_SIZE_OF_CACHE_TOKEN);
  return {};
}

Result<const OperandType*> Compilation::TypeOf(Side side, uint32_t index) const {
  const std::vector<uint32_t>& operands =
      side == Side::kInput ? model_->inputs() : model_->outputs();
  if (index < operands.size()) return &(*model_)[operands[index]].type;
  return Invalid("there is no {} {}; the model has {}", side == Side::kInput ? "input" : "output",
                 static_cast<int32_t>(index), operands.size());
}

Result<const ExecutionPool*> Compilation::AddVariant(const std::vector<bool>& omitted,
                                                     Graph graph) const {
  auto compiled = NNF_TRY(nnferry::Compilation::Create(std::move(graph), devices_, options_));
  const std::lock_guard lock(mutex_);
  return &variants_.try_emplace(omitted, std::move(compiled)).first->second;
}

Result<const ExecutionPool*> Compilation::Variant(const std::vector<bool>& omitted) const {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = variants_.find(omitted); known != variants_.end()) return &known->second;
  }
  return AddVariant(omitted, NNF_TRY(Lower(*model_, omitted)));
}

Status Compilation::Compile() {
  Graph graph = NNF_TRY(Lower(*model_));
  Shapes shapes;
  for (const TensorId id : graph.inputs) {
    if (graph[id].shape) shapes.push_back(*graph[id].shape);
  }
  const std::vector<bool> none_omitted(graph.inputs.size());
  const ExecutionPool* pool = NNF_TRY(AddVariant(none_omitted, std::move(graph)));
  NNF_TRY(TimeLimits::CheckDeadline());
  return shapes.size() == none_omitted.size() ? pool->Prepare(shapes) : Status();
}

Outcome Compilation::Finish() {
  NNF_TRY(CheckUnfinished());
  const Clock::time_point start = Clock::now();
  const TimeLimits limits(DeadlineIn(timeout_), kDefaultLoopTimeout);
  const Status status = Compile();
  // As on Android, wrong shapes and values fail the executions. One that omits inputs may be right.
  finished_ = status || status.error().code == ErrorCode::kInvalid;
  Outcome outcome = finished_ ? Outcome() : tl::make_unexpected(status.error());
  if (!finished_) variants_.clear();
  ReportCompilation(*this, CodeOf(outcome), NanosecondsSince(start));
  return outcome;
}

}  // namespace nnferry::nnapi
