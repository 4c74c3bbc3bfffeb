#pragma once

#include "runtime/digest.h"

namespace nnferry {

// Our version, and the linker's hash of this code: two builds of one version may pack differently.
Digest BuildIdentity();

}  // namespace nnferry
