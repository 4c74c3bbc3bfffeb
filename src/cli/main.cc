#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/arguments.h"
#include "cli/error.h"
#include "cli/report.h"

namespace nnferry::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

// A name from a file may hold anything, and the message must stay one line.
int Complain(std::string message, int status) {
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  std::fprintf(stderr, "nnferry: %s\n", message.c_str());
  return status;
}

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    Fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

template <typename Report>
void Print(const Report& report, bool json) {
  Print(json ? ToJson(report) : ToText(report));
}

void PrintLine(const FileReport& report) {
  if (!report.run) Complain(fmt::format("{}: {}", report.file, report.error), kFailure);
  Print(ToJsonLine(report));
}

int Main(const Arguments& arguments) {
  switch (arguments.command) {
    case Arguments::Command::kRun:
      if (HasFolder(arguments.model.inputs)) {
        RunFolders(arguments.model, arguments.run, PrintLine);
      } else {
        Print(Run(arguments.model, arguments.run), arguments.json);
      }
      break;
    case Arguments::Command::kBench:
      Print(Bench(arguments.model, arguments.bench), arguments.json);
      break;
    case Arguments::Command::kInspect:
      Print(Inspect(arguments.model, arguments.html), arguments.json);
      break;
    case Arguments::Command::kVerify: {
      const VerifyReport report = Verify(arguments.model, arguments.tolerance);
      Print(report, arguments.json);
      return report.verification.first_divergence ? kFailure : 0;
    }
    case Arguments::Command::kDevices:
      Print(Check(DescribeDevices(arguments.model.settings)), arguments.json);
      break;
  }
  return 0;
}

}  // namespace
}  // namespace nnferry::cli

int main(int argc, char** argv) {
  namespace cli = nnferry::cli;
  try {
    const std::optional<cli::Arguments> arguments = cli::ParseArguments(argc, argv);
    return arguments ? cli::Main(*arguments) : 0;
  } catch (const cli::UsageError& error) {
    return cli::Complain(fmt::format("{}; see --help", error.what()), cli::kBadUsage);
  } catch (const std::bad_alloc&) {
    return cli::Complain("out of memory", cli::kFailure);
  } catch (const std::exception& error) {
    return cli::Complain(error.what(), cli::kFailure);
  }
}
