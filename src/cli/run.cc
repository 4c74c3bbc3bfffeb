#include "cli/run.h"

#include "cli/error.h"
#include "cli/files.h"
#include "cli/labels.h"
#include "cli/npy.h"

namespace nnferry::cli {
namespace {

void SaveOutputs(const std::string& folder, std::span<const TensorView> outputs) {
  if (folder.empty()) Fail("--output names no folder");
  std::vector<NewFile> files;
  for (const TensorView& output : outputs) {
    files.push_back({fmt::format("{}/{}.npy", folder, files.size()), EncodeNpy(output)});
  }
  WriteFiles(files);
}

// By the labels that the model carries for an output, if they are a classifier's.
std::optional<std::vector<Ranking>> RankByOwnLabels(const std::string& path, const Model& model,
                                                    std::span<const TensorView> outputs, int top) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = model.outputs()[i].hints.label_file;
    const auto labels = name.empty() ? std::nullopt : ReadPackedLabels(path, name);
    // A segmentation has labels too, but scores for every pixel.
    if (!labels || ElementCount(outputs[i]) != labels->size()) continue;
    if (!HoldsScores(outputs[i], labels->size())) continue;
    return RankClasses(model.outputs().subspan(i, 1), outputs.subspan(i, 1), *labels, top);
  }
  return std::nullopt;
}

}  // namespace

RunReport Run(const ModelArguments& model_arguments, const RunArguments& arguments) {
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  const std::vector<Array> inputs =
      LoadInputs(model.inputs(), model_arguments.inputs, MissingInputs::kRefuse);
  Instance instance = Check(model.NewInstance());
  Check(instance.Run(ViewsOf(inputs)));
  const std::span<const TensorView> outputs = instance.outputs();

  RunReport report{.shares = SharesOf(model, Check(instance.Placement()))};
  for (size_t i = 0; i < outputs.size(); ++i) {
    report.outputs.push_back(Summarize(model.outputs()[i], outputs[i]));
  }
  if (arguments.labels) {
    report.rankings =
        RankClasses(model.outputs(), outputs, ReadLabels(*arguments.labels), arguments.top);
  } else {
    report.rankings = RankByOwnLabels(model_arguments.path, model, outputs, arguments.top);
  }
  if (arguments.output_folder) SaveOutputs(*arguments.output_folder, outputs);
  return report;
}

}  // namespace nnferry::cli
