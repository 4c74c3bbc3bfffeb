#pragma once

#include <optional>
#include <string>

#include "cli/bench.h"
#include "cli/run.h"

namespace nnferry::cli {

struct Arguments {
  enum class Command { kRun, kBench, kInspect, kVerify, kDevices };

  Command command = Command::kRun;
  bool json = false;
  ModelArguments model;
  RunArguments run;
  BenchArguments bench;
  std::optional<std::string> html;
  std::optional<double> tolerance;
};

// Gives nothing if it has printed the help or the version. Throws UsageError.
std::optional<Arguments> ParseArguments(int argc, char** argv);

}  // namespace nnferry::cli
