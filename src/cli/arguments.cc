#include "cli/arguments.h"

#include <algorithm>
#include <map>
#include <set>

#include <CLI/CLI.hpp>

#include "cli/delegate_flags.h"
#include "cli/error.h"

namespace nnferry::cli {
namespace {

using Command = Arguments::Command;

// CLI11's own checks print their upper limit in full, which is 309 digits for a double.
CLI::Validator AtLeast(int least) {
  const auto check = [least](const std::string& text) {
    const bool valid = std::strtod(text.c_str(), nullptr) >= least;
    return valid ? std::string() : fmt::format("{} is not a number of at least {}", text, least);
  };
  return {check, ""};
}

template <typename Number>
void AddNumber(CLI::App& command, const std::string& flag, Number& value, int least,
               const std::string& help) {
  command.add_option(flag, value, help)->check(AtLeast(least))->capture_default_str();
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", fmt::format("nnferry {}", Version()));
    app_.require_subcommand(0, 1);
    AddRun(AddModelCommand(Command::kRun, "run", "Run a model once, or on each file of a folder"));
    AddBench(AddModelCommand(Command::kBench, "bench", "Time a model"));
    AddModelCommand(Command::kInspect, "inspect", "Show where each node runs, and why")
        .add_option("--html", arguments_.html, "Also write a page with the graph and its times")
        ->type_name("FILE");
    AddModelCommand(Command::kVerify, "verify", "Compare a device with the reference, by layer")
        .add_option("--tolerance", arguments_.tolerance,
                    "For floats, as a fraction of a layer's largest value (default: 2e-4)")
        ->check(AtLeast(0));
    AddSettings(AddCommand(Command::kDevices, "devices", "List the devices"), options_);
  }

  std::optional<Arguments> Parse(std::vector<std::string> words) && {
    Respell(words);
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::Success& help_or_version) {
      app_.exit(help_or_version);
      return std::nullopt;
    }
    if (app_.get_subcommands().empty()) {
      throw CLI::RequiredError("A command (run, bench, inspect, verify or devices)");
    }
    const CLI::App* command = app_.get_subcommands().front();
    arguments_.command = commands_.at(command);
    Settings& settings = arguments_.model.settings;
    std::set<const CLI::Option*> seen;
    for (const CLI::Option* option : command->parse_order()) {
      if (!settings_.contains(option) || !seen.insert(option).second) continue;
      settings.push_back({option->get_lnames().front(), option->results().front()});
    }
    if (arguments_.command == Command::kBench) {
      if (arguments_.model.path.empty()) throw CLI::RequiredError("model");
      arguments_.bench.vendors = TranslateDelegateFlags(settings);
    }
    return std::move(arguments_);
  }

 private:
  // A switch may stand alone, even before the model's path. In benchmark_model an empty value
  // means the default, where CLI11 would take the next word for it.
  void Respell(std::vector<std::string>& words) const {
    const std::set<std::string> values = {"true", "True", "1", "false", "False", "0"};
    for (size_t i = 0; i < words.size(); ++i) {
      const bool has_value = i + 1 < words.size() && values.contains(words[i + 1]);
      if (switches_.contains(words[i]) && !has_value) words[i] += "=true";
    }
    if (words.empty() || words.front() != "bench") return;
    std::erase_if(words, [](const std::string& word) {
      return word.starts_with("--") && word.find('=') == word.size() - 1;
    });
  }

  CLI::App& AddCommand(Command kind, const std::string& name, const std::string& help) {
    CLI::App& command = *app_.add_subcommand(name, help);
    commands_[&command] = kind;
    // In benchmark_model the first of a repeated flag counts.
    if (kind == Command::kBench) command.option_defaults()->take_first();
    command.add_flag("--json", arguments_.json, "Print JSON");
    return command;
  }

  CLI::App& AddModelCommand(Command kind, const std::string& name, const std::string& help) {
    CLI::App& command = AddCommand(kind, name, help);
    ModelArguments& model = arguments_.model;
    command.add_option("model", model.path, "The model's file")->required(kind != Command::kBench);
    command
        .add_option("--input", model.inputs.files, "A .npy, PNG, JPEG, PPM or raw file per input")
        ->type_name("[NAME=]FILE")
        ->take_all();
    Normalization& normalization = model.inputs.normalization;
    command.add_option("--mean", normalization.mean, "Subtracted from pixels: one value, or R,G,B")
        ->delimiter(',')
        ->take_all();
    command.add_option("--std", normalization.std, "Then divides them: one value, or R,G,B")
        ->delimiter(',')
        ->take_all();
    AddSettings(command, options_);
    return command;
  }

  void AddSettings(CLI::App& command, const std::vector<OptionDescription>& options) {
    for (const OptionDescription& option : options) {
      const auto add = [&](const std::string& name, const std::string& help) {
        CLI::Option* flag = command.add_option("--" + name)->description(help)->group("Settings");
        settings_.insert(flag->type_name(option.is_switch ? "[true|false]" : "VALUE"));
        if (option.is_switch) switches_.insert("--" + name);
      };
      add(option.name, option.help);
      if (!option.alias.empty()) add(option.alias, "The same as --" + option.name);
    }
  }

  void AddRun(CLI::App& command) {
    RunArguments& run = arguments_.run;
    command.add_option("--output", run.output_folder, "Write DIR/0.npy, DIR/1.npy...")
        ->type_name("DIR");
    command.add_option("--labels", run.labels, "Print the top classes; one label a line")
        ->type_name("FILE");
    AddNumber(command, "--top", run.top, 1, "How many classes to print");
  }

  void AddBench(CLI::App& command) {
    BenchArguments& bench = arguments_.bench;
    command.add_option("--graph", arguments_.model.path, "The model's file")
        ->excludes(command.get_option("model"));
    AddNumber(command, "--num_runs", bench.num_runs, 1, "Time at least this many runs");
    AddNumber(command, "--min_secs", bench.min_secs, 0, "Time runs for at least this long");
    AddNumber(command, "--warmup_runs", bench.warmup_runs, 0, "First make at least this many runs");
    AddNumber(command, "--warmup_min_secs", bench.warmup_min_secs, 0, "Warm up at least this long");
    AddNumber(command, "--max_secs", bench.max_secs, 0, "End either phase after this long");
    AddNumber(command, "--run_delay", bench.run_delay, -1, "Seconds to sleep after each run");
    AddNumber(command, "--run_frequency", bench.run_frequency, -1, "Runs to start each second");
    InputLayerFlags& layers = bench.input_layers;
    command.add_option("--input_layer", layers.names, "Inputs to resize: a,b");
    command.add_option("--input_layer_shape", layers.shapes, "Their shapes: 1,4:1,8");
    command.add_option("--input_layer_value_range", layers.value_ranges, "Of noise: a,0,9:b,0,1");
    command.add_option("--input_layer_value_files", layers.value_files, "Raw bytes: a:FILE,b:FILE");
    command.add_flag("--enable_op_profiling", bench.enable_op_profiling, "Then time each layer");
    command.add_flag("--report_peak_memory_footprint", bench.report_peak_memory_footprint,
                     "Print the process's peak resident memory");
    command.add_option("--output_filepath", bench.output_filepath,
                       "Write the outputs' raw bytes, one after another");
    AddSettings(command, DelegateFlags());
  }

  const std::vector<OptionDescription> options_ = Check(DescribeOptions());
  CLI::App app_{"Runs neural networks on this machine's devices.", "nnferry"};
  Arguments arguments_;
  std::map<const CLI::App*, Command> commands_;
  std::set<const CLI::Option*> settings_;
  std::set<std::string> switches_;
};

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  try {
    return Parser().Parse({argv + std::min(argc, 1), argv + argc});
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace nnferry::cli
