#include "devices/vulkan/program.h"

#include <algorithm>
#include <cstring>

#include "devices/vulkan/commands.h"
#include "devices/vulkan/schedule.h"
#include "devices/vulkan/upload.h"

namespace nnferry::vulkan {
namespace {

struct Compiled {
  std::shared_ptr<Gpu> gpu;
  Plan plan;
  Uploaded uploaded;
  Schedule schedule;
};

// One runner's memory, and the commands that compute in it.
class Recording {
 public:
  explicit Recording(const Compiled& compiled)
      : compiled_(compiled),
        gpu_(*compiled.gpu),
        plan_(compiled.plan),
        is_staged_(!gpu_.adapter().hardware.shares_memory),
        arena_(gpu_.Allocate(compiled.schedule.arena_bytes,
                             is_staged_ ? Gpu::Memory::kDevice : Gpu::Memory::kShared)),
        commands_(gpu_, plan_.dispatches.size()) {
    for (const BlockId id : plan_.inputs) inputs_.push_back({RegionOf(id)});
    for (const BlockId id : plan_.outputs) outputs_.push_back({RegionOf(id)});
    for (const Fault& fault : plan_.faults) faults_.push_back({RegionOf(fault.block)});
    PlacePorts();
    Record(commands_, nullptr);
  }

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile) {
    NNF_TRY(CheckProcess(gpu_.adapter()));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Region& to = inputs_[i].host;
      std::copy_n(static_cast<const std::byte*>(inputs[i]), to.bytes, to.mapped());
    }
    for (const Port& fault : faults_) std::memset(fault.host.mapped(), 0, fault.host.bytes);
    NNF_TRY(CatchVulkan([&] {
      profile != nullptr&& gpu_.adapter().timestamp_bits > 0 ? RunTimed(*profile) : commands_.Run();
      return Status();
    }));
    for (size_t i = 0; i < faults_.size(); ++i) {
      const bool is_set = *reinterpret_cast<const uint32_t*>(faults_[i].host.mapped()) != 0;
      if (is_set) return Invalid("{}", plan_.faults[i].message);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Region& from = outputs_[i].host;
      std::copy_n(from.mapped(), from.bytes, static_cast<std::byte*>(outputs[i]));
    }
    return {};
  }

 private:
  // A block that the host writes or reads, and where it does so.
  struct Port {
    Region device;
    Region host;
  };

  Region RegionOf(BlockId id) const {
    const Region& constant = compiled_.uploaded.blocks[id];
    return constant.allocation
               ? constant
               : Region{arena_, compiled_.schedule.offsets[id], plan_.blocks[id].bytes};
  }

  void PlacePorts() {
    std::vector<Port*> ports;
    int64_t bytes = 0;
    for (std::vector<Port>* list : {&inputs_, &outputs_, &faults_}) {
      for (Port& port : *list) {
        port.host = is_staged_ ? Region{nullptr, bytes, port.device.bytes} : port.device;
        bytes += gpu_.Padded(port.device.bytes);
        ports.push_back(&port);
      }
    }
    if (!is_staged_) return;
    const std::shared_ptr<const Allocation> staging = gpu_.Allocate(bytes, Gpu::Memory::kHost);
    for (Port* port : ports) port->host.allocation = staging;
  }

  // With timestamps, each dispatch runs alone between two of them.
  void Record(Commands& commands, const vk::raii::QueryPool* timestamps) const {
    const auto count = static_cast<uint32_t>(plan_.dispatches.size());
    const auto stamp = [&](uint32_t query) {
      if (timestamps == nullptr) return;
      commands.buffer().writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, **timestamps,
                                       query);
    };
    if (timestamps != nullptr) commands.buffer().resetQueryPool(**timestamps, 0, count + 1);
    if (is_staged_) {
      for (const std::vector<Port>* list : {&inputs_, &faults_}) {
        for (const Port& port : *list) commands.Copy(port.host, port.device);
      }
      commands.AwaitAll();
    }
    stamp(0);
    const std::vector<int>& waves = compiled_.schedule.waves;
    for (uint32_t i = 0; i < count; ++i) {
      if (i > 0 && (timestamps != nullptr || waves[i] != waves[i - 1])) commands.AwaitDispatches();
      commands.Add(plan_.dispatches[i], compiled_.uploaded.pipelines[i],
                   compiled_.uploaded.parameters[i], [&](BlockId id) { return RegionOf(id); });
      stamp(i + 1);
    }
    commands.AwaitAll();
    if (is_staged_) {
      for (const std::vector<Port>* list : {&outputs_, &faults_}) {
        for (const Port& port : *list) commands.Copy(port.device, port.host);
      }
      commands.AwaitAll();
    }
    commands.End();
  }

  void RunTimed(Profile& profile) {
    const auto count = static_cast<uint32_t>(plan_.dispatches.size() + 1);
    if (!timed_) {
      timestamps_ = vk::raii::QueryPool(
          gpu_.device(), {.queryType = vk::QueryType::eTimestamp, .queryCount = count});
      auto commands = std::make_unique<Commands>(gpu_, plan_.dispatches.size());
      Record(*commands, &timestamps_);
      timed_ = std::move(commands);
    }
    timed_->Run();
    const std::vector<uint64_t> ticks =
        timestamps_
            .getResults<uint64_t>(0, count, count * sizeof(uint64_t), sizeof(uint64_t),
                                  vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
            .second;
    const uint64_t mask = ~uint64_t{0} >> (64 - gpu_.adapter().timestamp_bits);
    const double tick_seconds = gpu_.adapter().properties.limits.timestampPeriod * 1e-9;
    for (size_t i = 0; i < plan_.dispatches.size(); ++i) {
      profile.push_back(plan_.dispatches[i].operation);
      profile.back().seconds = static_cast<double>((ticks[i + 1] - ticks[i]) & mask) * tick_seconds;
    }
  }

  const Compiled& compiled_;
  Gpu& gpu_;
  const Plan& plan_;
  bool is_staged_;
  std::shared_ptr<const Allocation> arena_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<Port> faults_;
  Commands commands_;
  vk::raii::QueryPool timestamps_ = nullptr;
  std::unique_ptr<Commands> timed_;
};

// Owns objects of the driver. A child of fork() abandons them: it has none of the driver's threads,
// and what it freed would be the parent's.
template <typename T>
auto Own(std::unique_ptr<T> object, const Gpu& gpu) {
  return std::shared_ptr<T>(object.release(), [instance = gpu.adapter().instance](T* owned) {
    if (!IsInherited(*instance)) delete owned;
  });
}

class GpuRunner final : public Runner {
 public:
  explicit GpuRunner(const Compiled& compiled)
      : recording_(Own(std::make_unique<Recording>(compiled), *compiled.gpu)) {}

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile) override {
    return recording_->Run(inputs, outputs, profile);
  }

 private:
  std::shared_ptr<Recording> recording_;
};

class GpuProgram final : public Program {
 public:
  explicit GpuProgram(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  Result<std::unique_ptr<Runner>> NewRunner() const override {
    NNF_TRY(CheckProcess(compiled_->gpu->adapter()));
    return CatchVulkan([&]() -> Result<std::unique_ptr<Runner>> {
      return std::make_unique<GpuRunner>(*compiled_);
    });
  }

 private:
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace

std::unique_ptr<Program> MakeProgram(const std::shared_ptr<Gpu>& gpu, Plan plan,
                                     const DiskCache* disk) {
  Uploaded uploaded = Upload(*gpu, plan, disk);
  Schedule schedule = MakeSchedule(plan, [&](int64_t bytes) { return gpu->Padded(bytes); });
  Compiled compiled{gpu, std::move(plan), std::move(uploaded), std::move(schedule)};
  return std::make_unique<GpuProgram>(Own(std::make_unique<Compiled>(std::move(compiled)), *gpu));
}

}  // namespace nnferry::vulkan
