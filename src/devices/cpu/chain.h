#pragma once

#include <memory>
#include <vector>

#include "devices/cpu/layer.h"
#include "devices/cpu/views.h"

namespace nnferry::cpu {

// Layers that each read only the one before, and that run band by band as one step. What passes
// between them never leaves the cache: an elementwise layer works in place, and any other reads a
// window of the latest rows.
class Chain {
 public:
  explicit Chain(std::unique_ptr<Layer> head) { layers_.push_back(std::move(head)); }

  // Takes `next`, whose input is this chain's output and has no other use, if that pays.
  bool Append(const Context& context, std::unique_ptr<Layer>& next);

  std::unique_ptr<Step> Finish(const Context& context, const Views& views) &&;

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace nnferry::cpu
