#pragma once

#include <string>

#include "base/buffer.h"
#include "base/error.h"

namespace nnferry {

// A regular file's bytes, mapped read-only. The file must not be truncated while they are in use.
Result<Buffer> MapFile(const std::string& path);
// A copy of them, which nothing that happens to the file can change.
Result<Buffer> ReadFile(const std::string& path);

}  // namespace nnferry
