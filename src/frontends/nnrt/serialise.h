#pragma once

#include "frontends/nnrt/draft.h"

namespace nnferry::nnrt {

// The bytes begin with a checksum of the rest.
Result<Buffer> Serialise(const Model& model);

// Checks the bytes, and builds the model again by the steps that check any other. It may share
// them.
Result<std::shared_ptr<const Draft>> Deserialise(const Buffer& bytes);

}  // namespace nnferry::nnrt
