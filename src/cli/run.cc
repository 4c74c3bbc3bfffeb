#include "cli/run.h"

#include "cli/error.h"
#include "cli/files.h"
#include "cli/labels.h"
#include "cli/npy.h"

namespace nnferry::cli {

Reporter::Reporter(const std::string& path, Model model, const RunArguments& arguments)
    : model_(std::move(model)), top_(arguments.top) {
  if (arguments.output_folder == "") Fail("--output names no folder");
  if (arguments.labels) {
    given_labels_ = ReadLabels(*arguments.labels);
    return;
  }
  for (const TensorDescription& output : model_.outputs()) {
    const std::string& name = output.hints.label_file;
    own_labels_.push_back(name.empty() ? std::nullopt : ReadPackedLabels(path, name));
  }
}

RunReport Reporter::Describe(const Instance& instance) const {
  const std::span<const TensorView> outputs = instance.outputs();
  RunReport report{.shares = SharesOf(model_, Check(instance.Placement()))};
  for (size_t i = 0; i < outputs.size(); ++i) {
    report.outputs.push_back(Summarize(model_.outputs()[i], outputs[i]));
  }
  report.rankings = Rank(outputs);
  return report;
}

std::optional<std::vector<Ranking>> Reporter::Rank(std::span<const TensorView> outputs) const {
  if (given_labels_) return RankClasses(model_.outputs(), outputs, *given_labels_, top_);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Labels& labels = own_labels_[i];
    // A segmentation has labels too, but scores for every pixel.
    if (!labels || ElementCount(outputs[i]) != labels->size()) continue;
    if (!HoldsScores(outputs[i], labels->size())) continue;
    return RankClasses(model_.outputs().subspan(i, 1), outputs.subspan(i, 1), *labels, top_);
  }
  return std::nullopt;
}

void SaveNpyFiles(const std::string& folder, std::span<const TensorView> outputs) {
  std::vector<NewFile> files;
  for (const TensorView& output : outputs) {
    files.push_back({fmt::format("{}/{}.npy", folder, files.size()), EncodeNpy(output)});
  }
  WriteFiles(files);
}

RunReport Run(const ModelArguments& model_arguments, const RunArguments& arguments) {
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  const std::vector<Array> inputs =
      LoadInputs(model.inputs(), model_arguments.inputs, MissingInputs::kRefuse);
  Instance instance = Check(model.NewInstance());
  Check(instance.Run(ViewsOf(inputs)));
  RunReport report = Reporter(model_arguments.path, model, arguments).Describe(instance);
  if (arguments.output_folder) SaveNpyFiles(*arguments.output_folder, instance.outputs());
  return report;
}

}  // namespace nnferry::cli
