#pragma once

#include <cstddef>

namespace nnferry::test {

// How often this program has called operator new, or posix_memalign as Storage does.
size_t AllocationCount();

}  // namespace nnferry::test
