#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace nnferry {

enum class Preference { kDefault, kLowPower, kFastSingleAnswer, kSustainedSpeed };
enum class Priority { kDefault, kLow, kMedium, kHigh };

// What the command, the delegate and the C++ API let users set, by name, through SetOption. The
// table in options.cc says what each means.
struct Options {
  std::string signature;
  std::string device;
  std::string device_type;
  int num_threads = 0;  // 0 means AvailableProcessors().
  bool allow_fp16 = false;
  bool low_memory = false;

  bool require_full_delegation = false;
  int max_delegated_partitions = 0;  // 0 means no limit.
  int min_nodes_per_partition = 0;
  bool log_placement = false;

  std::string cache_dir;
  std::string cache_token;  // Any bytes.

  Preference execution_preference = Preference::kDefault;
  Priority execution_priority = Priority::kDefault;
  bool use_burst_mode = false;
  bool allow_dynamic_dimensions = false;

  bool use_nnapi = false;
  std::string nnapi_library_path;
  std::string nnapi_support_library_path;
  std::string nnapi_accelerator_name;
  bool disable_nnapi_cpu = true;

  bool use_nnrt = false;
  std::string nnrt_library_path;
  std::string nnrt_device_name;
};

struct OptionInfo {
  std::string_view name;
  std::string_view help;
  std::string_view alias;  // benchmark_model's name for it.
  bool is_switch;
};

std::span<const OptionInfo> ListOptions();

// An unknown name or value is an error that lists the valid ones.
Status SetOption(Options& options, std::string_view name, std::string_view value);

// For the C APIs: NNFERRY_OPTIONS, which holds "name=value;name=value". Where nnferry is itself
// being called as a vendor's library, the options that choose devices were meant for its caller,
// and are left out.
Result<Options> OptionsFromEnvironment();

}  // namespace nnferry
