#include "cli/run_folder.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <future>
#include <set>

#include "cli/error.h"
#include "cli/progress.h"

namespace nnferry::cli {
namespace {

namespace fs = std::filesystem;

// The folder in FOLDER or NAME=FOLDER. Both parts may hold '=' themselves.
std::optional<fs::path> FolderIn(const std::string& argument) {
  std::error_code ignored;
  size_t start = 0;
  do {
    fs::path path = argument.substr(start);
    if (fs::is_directory(path, ignored)) return path;
    if (fs::exists(path, ignored)) break;
    start = argument.find('=', start) + 1;
  } while (start != 0);
  return std::nullopt;
}

// Whatever cannot be entered is listed as a file, and so is reported when it cannot be read.
void ListFiles(const fs::path& folder, const fs::path& name, const fs::path& output_folder,
               std::set<std::string>& names) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path leaf = entry.path().filename();
    std::error_code ignored;
    if (leaf.native().starts_with('.') || fs::equivalent(entry, output_folder, ignored)) continue;
    if (fs::is_directory(entry.symlink_status(ignored)) &&
        access(entry.path().c_str(), R_OK | X_OK) == 0) {
      ListFiles(entry, name / leaf, output_folder, names);
    } else {
      names.insert(name / leaf);
    }
  }
}

std::vector<std::string> NamesOfFiles(const InputArguments& inputs, const RunArguments& arguments) {
  std::set<std::string> names;
  for (const std::string& argument : inputs.files) {
    const std::optional<fs::path> folder = FolderIn(argument);
    if (!folder) continue;
    ListFiles(*folder, {}, arguments.output_folder.value_or(""), names);
    if (names.empty()) Fail("there is no file in {}", folder->native());
  }
  return {names.begin(), names.end()};
}

std::vector<Array> LoadFile(const Model& model, InputArguments inputs, const std::string& name) {
  for (std::string& argument : inputs.files) {
    const std::optional<fs::path> folder = FolderIn(argument);
    if (!folder) continue;
    // A pipe would hold up all the files after it.
    if (std::error_code ignored; fs::is_other(*folder / name, ignored)) {
      Fail("{} is not a regular file", (*folder / name).native());
    }
    argument += (argument.ends_with('/') ? "" : "/") + name;
  }
  return LoadInputs(model.inputs(), inputs, MissingInputs::kRefuse);
}

// Gives the reason if it fails.
std::optional<std::string> TryRun(Instance& instance, std::future<std::vector<Array>> loading) {
  try {
    const std::vector<Array> inputs = loading.get();
    Check(instance.ResetState());
    Check(instance.Run(ViewsOf(inputs)));
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return "out of memory";
  }
}

}  // namespace

bool HasFolder(const InputArguments& inputs) {
  return std::ranges::any_of(inputs.files, [](const auto& file) { return !!FolderIn(file); });
}

void RunFolders(const ModelArguments& model_arguments, const RunArguments& arguments,
                const std::function<void(const FileReport&)>& report) {
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  Instance instance = Check(model.NewInstance());
  CheckFilesFit(model.inputs(), model_arguments.inputs);
  const Reporter reporter(model_arguments.path, model, arguments);
  const std::vector<std::string> names = NamesOfFiles(model_arguments.inputs, arguments);

  // Decoding a picture can take as long as the model, so the next is read meanwhile.
  const auto load = [&](const std::string& name) {
    return std::async(std::launch::async, LoadFile, model, model_arguments.inputs, name);
  };
  auto next = load(names.front());
  const auto start = std::chrono::steady_clock::now();
  const bool prints_to_terminal = isatty(STDOUT_FILENO) != 0;
  Progress progress("running");
  size_t failures = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    auto loading =
        std::exchange(next, i + 1 < names.size() ? load(names[i + 1]) : decltype(next)());
    FileReport file{.file = names[i]};
    if (const std::optional<std::string> error = TryRun(instance, std::move(loading))) {
      file.error = *error;
      ++failures;
    } else {
      file.run = reporter.Describe(instance);
      if (arguments.output_folder) {
        SaveNpyFiles(fs::path(*arguments.output_folder) / names[i], instance.outputs());
      }
    }
    if (prints_to_terminal || !file.run) progress.Wipe();
    report(file);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    progress.Update(elapsed.count(), i + 1,
                    static_cast<double>(i + 1) / static_cast<double>(names.size()));
  }
  if (failures > 0) Fail("{} of {} files could not be run", failures, names.size());
}

}  // namespace nnferry::cli
