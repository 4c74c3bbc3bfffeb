#pragma once

#include <map>
#include <utility>

#include "graph/graph.h"
#include "runtime/digest.h"

namespace nnferry {

// The digests of a model's structure and of its constants. The model outlives it.
class ModelDigest {
 public:
  explicit ModelDigest(const Graph& model);

  const Digest& whole() const { return whole_; }
  // Of any bytes. Those of the model's constants are not read again.
  Digest Of(const Buffer& data) const;

 private:
  Digest whole_;
  std::map<std::pair<const void*, size_t>, Digest> constants_;
};

}  // namespace nnferry
