#include "devices/cpu/cpu_device.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "devices/cpu/compile.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/roof.h"

namespace nnferry {
namespace {

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const cpu::Isa& isa)
      : kernels_(*isa.kernels),
        info_{"cpu", DeviceInfo::Type::kCpu, fmt::format("Tuned kernels, {}", isa.name)} {}

  const DeviceInfo& info() const override { return info_; }

  Result<Cost> Estimate(const Graph& graph, const Node& node) const override {
    constexpr double kCyclesPerSecond = 3e9;
    constexpr double kCyclesToStart = 200;
    // The roof flatters this device, so another is preferred only where it is clearly faster.
    const double cycles = kCyclesToStart + cpu::CycleRoof(kernels_).Seconds(WorkOf(graph, node));
    return Cost{cycles / kCyclesPerSecond};
  }

  Status Accepts(const Graph& /*graph*/, const Node& /*node*/) const override { return {}; }

  int Threads(const Options& options) const override {
    const int available = AvailableProcessors();
    return options.num_threads > 0 ? std::min(options.num_threads, available) : available;
  }

  std::optional<Roof> MeasureRoof() const override {
    return cpu::MeasureRoof(kernels_, cpu::L2CacheBytes());
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    return cpu::Compile({.kernels = kernels_,
                         .threads = Threads(options),
                         .l2_bytes = cpu::L2CacheBytes(),
                         .low_memory = options.low_memory,
                         .allow_fp16 = options.allow_fp16,
                         .has_spare_adders = cpu::HasSpareAdders(kernels_)},
                        std::move(graph), weights);
  }

 private:
  const cpu::Kernels& kernels_;
  DeviceInfo info_;
};

}  // namespace

Result<std::shared_ptr<const Device>> MakeCpuDevice(std::string_view max_isa) {
  const cpu::Isa isa = NNF_TRY(cpu::ChooseIsa(max_isa));
  return std::make_shared<CpuDevice>(isa);
}

}  // namespace nnferry
