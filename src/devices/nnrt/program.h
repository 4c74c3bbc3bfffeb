#pragma once

#include "devices/nnrt/library.h"
#include "devices/nnrt/writer.h"
#include "runtime/device.h"
#include "runtime/disk_cache.h"

namespace nnferry::nnrt {

// Compiles for that one device of the library, which outlives the program. `disk` may be null.
Result<std::unique_ptr<Program>> MakeProgram(const Functions& library, size_t device,
                                             const Translation& translation, const Options& options,
                                             const DiskCache* disk);

}  // namespace nnferry::nnrt
