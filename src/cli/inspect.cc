#include "cli/inspect.h"

#include <algorithm>
#include <filesystem>

#include "cli/bench.h"
#include "cli/error.h"
#include "cli/files.h"
#include "cli/report.h"

namespace nnferry::cli {

InspectReport Inspect(const ModelArguments& model_arguments,
                      const std::optional<std::string>& html_path) {
  constexpr size_t kTimedRuns = 9;
  if (html_path && html_path->empty()) Fail("--html names no file");
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  const std::vector<Array> arrays =
      LoadInputs(model.inputs(), model_arguments.inputs, MissingInputs::kGenerate);
  const std::vector<TensorView> inputs = ViewsOf(arrays);
  Instance instance = Check(model.NewInstance());

  InspectReport report{std::filesystem::path(model_arguments.path).filename(),
                       {model.inputs().begin(), model.inputs().end()},
                       {model.outputs().begin(), model.outputs().end()}};
  const Status ran = instance.Run(inputs);
  if (ran && html_path) report.layers = ProfileLayers(instance, inputs, kTimedRuns);
  report.nodes = Check(instance.Placement());
  if (report.nodes.empty()) Check(ran);
  if (!ran) report.run_error = ran.error().message;
  report.shares = SharesOf(model, report.nodes);
  if (html_path) WriteFile(*html_path, ToHtml(report));
  return report;
}

VerifyReport Verify(const ModelArguments& model_arguments, std::optional<double> tolerance) {
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  const std::vector<Array> inputs =
      LoadInputs(model.inputs(), model_arguments.inputs, MissingInputs::kGenerate);
  Instance instance = Check(model.NewInstance());
  VerifyReport report{.verification = Check(instance.RunVerified(ViewsOf(inputs), tolerance))};
  report.shares = SharesOf(model, Check(instance.Placement()));
  const std::string& wanted = model.device().name;
  const auto is_other = [&](const DeviceShare& share) {
    return share.device.name == "cpu" && wanted != "cpu";
  };
  if (std::ranges::all_of(report.shares, is_other)) {
    Fail("{} runs no node of this model, so there is nothing to verify; `nnferry inspect` says why",
         wanted);
  }
  return report;
}

}  // namespace nnferry::cli
