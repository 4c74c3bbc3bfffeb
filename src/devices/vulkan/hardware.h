#pragma once

#include <cstdint>

namespace nnferry::vulkan {

// What a plan depends on. The defaults are the least that Vulkan allows, and a small GPU's speed.
struct Hardware {
  // Limits and features, from the driver.
  int most_threads = 128;  // Of a workgroup.
  int64_t shared_bytes = 16 << 10;
  int64_t most_tensor_bytes = 128 << 20;
  bool has_float16 = false;
  bool has_dot_product = false;
  bool shares_memory = false;  // The host can read the GPU's own memory at full speed.

  // Speed, from the driver's count of cores and the kind of GPU. These choose tiles and give costs.
  int lanes = 128;     // Float32 multiply-adds in a cycle.
  int most_sums = 16;  // That a thread can keep in registers.
  double hertz = 0.8e9;
  double bytes_per_second = 12e9;
  double dispatch_seconds = 15e-6;  // With the barrier before it.
  double launch_seconds = 300e-6;   // A submission, and the wait for its fence.
  double transfer_bytes_per_second = 4e9;

  // The threads that it takes to keep every lane busy while others wait for memory.
  int64_t threads_to_fill() const { return int64_t{8} * lanes; }
};

}  // namespace nnferry::vulkan
