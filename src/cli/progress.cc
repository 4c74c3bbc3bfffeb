#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include <fmt/core.h>

namespace nnferry::cli {
namespace {

constexpr const char* kWipeLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string_view phase)
    : phase_(phase), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { Wipe(); }

void Progress::Wipe() {
  if (!is_shown_) return;
  std::fputs(kWipeLine, stderr);
  is_shown_ = false;
  next_update_ = 0;
}

void Progress::Update(double seconds, size_t runs, double done) {
  constexpr double kInterval = 0.25;
  if (!is_terminal_ || seconds < next_update_ || done >= 1) return;
  next_update_ = seconds + kInterval;
  is_shown_ = true;
  fmt::print(stderr, "{}{}: {:.0f}%, {} runs in {:.0f} s", kWipeLine, phase_, 100 * done, runs,
             seconds);
}

}  // namespace nnferry::cli
