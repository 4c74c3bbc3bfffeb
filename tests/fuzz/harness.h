#pragma once

#include <cstddef>
#include <span>

namespace nnferry::fuzz {

using Bytes = std::span<const std::byte>;

// Larger allocations fail. That keeps runs short, and tests that a failed allocation is an error.
inline constexpr size_t kMaxAllocation = size_t{1} << 21;

// Each fuzzer defines it. It runs in an empty folder of its own, and aborts on a wrong result.
void Fuzz(Bytes input);

// Aborts, which libFuzzer reports, unless the condition holds.
void Require(bool condition, const char* what);

}  // namespace nnferry::fuzz
