#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <CLI/CLI.hpp>

#include "cli/error.h"
#include "cli/report.h"

namespace nnferry::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

struct Arguments {
  bool json = false;
  ModelArguments model;
  RunArguments run;
  BenchArguments bench;
};

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& help, bool& json) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_flag("--json", json, "Print JSON");
  return command;
}

void AddModelOptions(CLI::App& command, ModelArguments& model) {
  command.add_option("model", model.path, "The model's file")->required();
  command.add_option("--input", model.inputs.files, "A .npy, PNG, JPEG, PPM or raw file per input")
      ->type_name("[NAME=]FILE");
  Normalization& normalization = model.inputs.normalization;
  command.add_option("--mean", normalization.mean, "Subtracted from pixels: one value, or R,G,B")
      ->delimiter(',');
  command.add_option("--std", normalization.std, "Then divides them: one value, or R,G,B")
      ->delimiter(',');
  for (const OptionDescription& option : Check(DescribeOptions())) {
    const auto set = [&model, name = option.name](const std::string& value) {
      model.settings.push_back({name, value});
    };
    command.add_option_function<std::string>("--" + option.name, set, option.help)
        ->type_name("VALUE");
  }
}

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

void AddRunOptions(CLI::App& command, RunArguments& run) {
  command.add_option("--output", run.output_folder, "Write DIR/0.npy, DIR/1.npy...")
      ->type_name("DIR");
  command.add_option("--labels", run.labels, "Print the top classes; one label a line")
      ->type_name("FILE");
  AddNumber(command, "--top", run.top, 1, "How many classes to print");
}

void AddBenchOptions(CLI::App& command, BenchArguments& bench) {
  AddNumber(command, "--num_runs", bench.num_runs, 1, "Time at least this many runs");
  AddNumber(command, "--min_secs", bench.min_secs, 0, "Time runs for at least this long");
  AddNumber(command, "--warmup_runs", bench.warmup_runs, 0, "First make at least this many runs");
  AddNumber(command, "--warmup_min_secs", bench.warmup_min_secs, 0, "Warm up at least this long");
  AddNumber(command, "--max_secs", bench.max_secs, 0, "End either phase after this long");
  command.add_flag("--enable_op_profiling", bench.enable_op_profiling, "Then time each layer");
}

template <typename Report>
void Print(const Report& report, bool json) {
  const std::string text = json ? ToJson(report) : ToText(report);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    Fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void Main(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Runs neural networks on this machine's devices.", "nnferry");
  app.set_version_flag("--version", fmt::format("nnferry {}", Version()));
  app.require_subcommand(0, 1);

  CLI::App& run = AddCommand(app, "run", "Run a model once", arguments.json);
  AddModelOptions(run, arguments.model);
  AddRunOptions(run, arguments.run);
  CLI::App& bench = AddCommand(app, "bench", "Time a model", arguments.json);
  AddModelOptions(bench, arguments.model);
  AddBenchOptions(bench, arguments.bench);
  const CLI::App& devices = AddCommand(app, "devices", "List the devices", arguments.json);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return;
  }
  if (run) return Print(Run(arguments.model, arguments.run), arguments.json);
  if (bench) return Print(Bench(arguments.model, arguments.bench), arguments.json);
  if (devices) return Print(Check(DescribeDevices()), arguments.json);
  throw CLI::RequiredError("A command (run, bench or devices)");
}

// A name from a file may hold anything, and the message must stay one line.
int Complain(std::string message, int status) {
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  std::fprintf(stderr, "nnferry: %s\n", message.c_str());
  return status;
}

}  // namespace
}  // namespace nnferry::cli

int main(int argc, char** argv) {
  namespace cli = nnferry::cli;
  try {
    cli::Main(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    return cli::Complain(fmt::format("{}; see --help", error.what()), cli::kBadUsage);
  } catch (const std::bad_alloc&) {
    return cli::Complain("out of memory", cli::kFailure);
  } catch (const std::exception& error) {
    return cli::Complain(error.what(), cli::kFailure);
  }
}
