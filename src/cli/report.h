#pragma once

#include <string>
#include <vector>

#include "cli/bench.h"
#include "cli/inspect.h"
#include "cli/run_folder.h"

// What each command prints, for people and for programs.
namespace nnferry::cli {

std::string ToText(const RunReport& report);
std::string ToText(const BenchReport& report);
std::string ToText(const InspectReport& report);
std::string ToText(const VerifyReport& report);
std::string ToText(const std::vector<DeviceDescription>& devices);

std::string ToJson(const RunReport& report);
std::string ToJson(const BenchReport& report);
std::string ToJson(const InspectReport& report);
std::string ToJson(const VerifyReport& report);
std::string ToJson(const std::vector<DeviceDescription>& devices);

std::string ToJsonLine(const FileReport& report);

std::string ToHtml(const InspectReport& report);

}  // namespace nnferry::cli
