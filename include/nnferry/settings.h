#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nnferry/export.h"
#include "nnferry/result.h"

namespace nnferry {

// The value of one option, such as {"num_threads", "2"}.
struct Setting {
  std::string name;
  std::string value;
};
using Settings = std::vector<Setting>;

struct OptionDescription {
  std::string name;
  std::string help;
  std::string alias;       // benchmark_model's name for it, if that differs. It works too.
  bool is_switch = false;  // Whether it is true or false.
};

struct DeviceDescription {
  std::string name;  // What the option "device" takes.
  std::string type;  // "cpu", "gpu" or "accelerator".
  std::string description;
};

NNFERRY_API Result<std::vector<OptionDescription>> DescribeOptions();
// With the devices of the vendors' libraries that the settings name.
NNFERRY_API Result<std::vector<DeviceDescription>> DescribeDevices(const Settings& settings = {});

NNFERRY_API std::string_view Version();

}  // namespace nnferry
