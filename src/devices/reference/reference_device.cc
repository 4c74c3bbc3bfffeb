#include "devices/reference/reference_device.h"

#include "runtime/host_program.h"
#include "runtime/work.h"

namespace nnferry {
namespace {

class ReferenceDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }

  Result<Cost> Estimate(const Graph& graph, const Node& node) const override {
    // Scalar loops do about a billion of either in a second.
    const Work work = WorkOf(graph, node);
    return Cost{(work.multiply_adds + work.bytes) * 1e-9};
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& /*options*/,
                                           WeightCache& /*weights*/) const override {
    Steps steps;
    for (const Node& node : graph.nodes) steps.push_back(MakeEvaluationStep(graph, node));
    return MakeHostProgram(graph, std::move(steps));
  }

 private:
  DeviceInfo info_{.name = "reference",
                   .type = DeviceInfo::Type::kCpu,
                   .description = "Plain loops that define the right answers; slow",
                   .only_when_named = true};
};

}  // namespace

std::shared_ptr<const Device> MakeReferenceDevice() { return std::make_shared<ReferenceDevice>(); }

}  // namespace nnferry
