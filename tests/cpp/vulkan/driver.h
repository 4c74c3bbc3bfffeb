#pragma once

#include <atomic>
#include <memory>

#include "devices/vulkan/hardware.h"
#include "runtime/device.h"

namespace nnferry::test {

// The first Vulkan device, under the validation layers. Each of their warnings and errors, also
// about synchronisation, fails the current test.
std::shared_ptr<const Device> OpenWatchedGpu(void (*adjust)(vulkan::Hardware&));

// What those devices have asked of the driver, and how it is to fail.
struct DriverCalls {
  std::atomic<int> devices;
  std::atomic<int> submissions;
  std::atomic<int> recordings;
  std::atomic<int> live_allocations;
  std::atomic<size_t> allocated_bytes;
  std::atomic<size_t> cache_bytes_given;

  // The calls that succeed before one fails. When negative, all do.
  std::atomic<int> allocations_left = -1;
  std::atomic<int> submissions_left = -1;
};

inline DriverCalls driver_calls;

}  // namespace nnferry::test
