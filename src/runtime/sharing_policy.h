#pragma once

#include <limits>

namespace nnferry {

// Decides from the times of past runs whether the next shares its work among threads. Where cores
// have no cache in common, moving a small model's tensors between them costs more than it gains,
// and a virtual machine's cores may be moved together or apart at any time.
class SharingPolicy {
 public:
  explicit SharingPolicy(int threads) : threads_(threads) {}

  bool shares() const { return shares_; }
  void Record(double seconds);

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  // The first run alone finds its data in the other cores' caches.
  static constexpr int kTrialRuns = 2;

  void Switch();

  int threads_;
  bool shares_ = true;
  int stint_ = kTrialRuns;  // The most runs alone before sharing is tried again.
  int runs_ = 0;            // In a row alone, or in a row shared and slower than `rival_`.
  double best_ = kNever;    // Of those runs.
  double rival_ = 0;        // The best time of the other way, when it was last taken.
};

}  // namespace nnferry
