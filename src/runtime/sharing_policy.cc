#include "runtime/sharing_policy.h"

#include <algorithm>
#include <utility>

namespace nnferry {

void SharingPolicy::Record(double seconds) {
  // Larger models always gain, and trying one alone would be felt.
  constexpr double kLongestTrial = 4e-3;
  constexpr int kLossesBeforeTrial = 8;
  constexpr int kLongestStint = 256;

  if (shares_ && (seconds <= rival_ || seconds * threads_ > kLongestTrial)) {
    runs_ = 0;
    best_ = kNever;
    stint_ = kTrialRuns;
    return;
  }
  ++runs_;
  best_ = std::min(best_, seconds);
  const bool has_lost_trial = runs_ >= kTrialRuns && best_ > rival_;
  if (shares_ ? runs_ == kLossesBeforeTrial : has_lost_trial || runs_ == stint_) {
    // A passing disturbance must not cost many runs alone.
    if (shares_) stint_ = std::min(2 * stint_, kLongestStint);
    Switch();
  }
}

void SharingPolicy::Switch() {
  shares_ = !shares_;
  rival_ = std::exchange(best_, kNever);
  runs_ = 0;
}

}  // namespace nnferry
