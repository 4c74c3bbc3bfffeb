#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "frontends/common/execution_pool.h"
#include "frontends/nnapi/memory.h"
#include "frontends/nnapi/model.h"

namespace nnferry::nnapi {

class Compilation : public std::enable_shared_from_this<Compilation> {
 public:
  using Handle = ANeuralNetworksCompilation;

  // Without devices, the options choose them, and what fails falls back to the processor.
  Outcome Begin(const Model& model, Devices devices);
  Outcome SetPreference(int32_t code);
  Outcome SetPriority(int code);
  Outcome SetTimeout(uint64_t nanoseconds);
  Outcome SetCaching(const char& folder, const uint8_t& token);
  Outcome Finish();

  Outcome CheckUnfinished() const;
  Outcome CheckFinished() const;
  // Timeouts and timing are for one device that the program has named.
  Status CheckOneDevice() const;

  const Model& model() const { return *model_; }
  const DeviceChoice& devices() const { return devices_; }
  const Options& options() const { return options_; }
  Result<const OperandType*> TypeOf(Side side, uint32_t index) const;

  // The model without the inputs that `omitted` marks, compiled on first use. Thread-safe.
  Result<const ExecutionPool*> Variant(const std::vector<bool>& omitted) const;

 private:
  Status Compile();
  Result<const ExecutionPool*> AddVariant(const std::vector<bool>& omitted, Graph graph) const;

  std::shared_ptr<const Model> model_;
  DeviceChoice devices_;
  bool has_named_devices_ = false;
  Options options_;
  uint64_t timeout_ = 0;
  bool finished_ = false;

  mutable std::mutex mutex_;
  mutable std::map<std::vector<bool>, ExecutionPool> variants_;
};

}  // namespace nnferry::nnapi
