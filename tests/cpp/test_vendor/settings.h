#pragma once

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

// TEST_VENDOR holds "name=value name=value", and is read afresh at each call.
//
//   level=N        The feature level's code, of the library and its devices.
//   refuse=A,B     The codes of the operations that it does not support.
//   seed=N         It supports two operations in three, at random.
//   launch_us=N    Each run takes this much longer, and...
//   byte_ns=N      ...this much for each byte of its inputs and outputs.
//   idle=1         It computes nothing, and so is faster than any processor.
//   fail_compile=N The N-th compilation since TEST_VENDOR last changed fails.
//   fail_run=N     That compilation's runs fail, after `good_runs` of them.
//   perturb=X      A convolution whose first bias is X gets 0.05 more there.
//   log=PATH       It appends a line for each call that a test may look for.
namespace test_vendor {

inline std::string AllSettings() {
  const char* text = std::getenv("TEST_VENDOR");
  return text != nullptr ? text : "";
}

inline std::optional<std::string> Setting(const std::string& name) {
  std::istringstream words(AllSettings());
  for (std::string word; words >> word;) {
    if (word.starts_with(name + '=')) return word.substr(name.size() + 1);
  }
  return std::nullopt;
}

inline double Number(const std::string& name, double otherwise = 0) {
  const std::optional<std::string> text = Setting(name);
  return text ? std::stod(*text) : otherwise;
}

inline void Note(const std::string& line) {
  if (const auto path = Setting("log")) std::ofstream(*path, std::ios::app) << line << '\n';
}

}  // namespace test_vendor
