#pragma once

#include <functional>

#include "cli/run.h"

// `nnferry run`, where inputs are folders.
namespace nnferry::cli {

struct FileReport {
  std::string file;  // Its path within the folders.
  std::optional<RunReport> run;
  std::string error;  // Why there is no run.
};

bool HasFolder(const InputArguments& inputs);

// Runs the model on each file below the folders, in the order of their names, and reports each at
// once. Files of one name in several folders make one run. It fails at the end if any file did.
void RunFolders(const ModelArguments& model_arguments, const RunArguments& arguments,
                const std::function<void(const FileReport&)>& report);

}  // namespace nnferry::cli
