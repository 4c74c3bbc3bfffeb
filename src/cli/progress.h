#pragma once

#include <cstddef>
#include <string_view>

namespace nnferry::cli {

// A line on standard error, if that is a terminal, for a phase that takes long. It is wiped when
// the phase ends.
class Progress {
 public:
  explicit Progress(std::string_view phase);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `done` is from 0 to 1.
  void Update(double seconds, size_t runs, double done);
  // Makes way for other text, until the next update.
  void Wipe();

 private:
  std::string_view phase_;
  bool is_terminal_;
  bool is_shown_ = false;
  double next_update_ = 1;
};

}  // namespace nnferry::cli
