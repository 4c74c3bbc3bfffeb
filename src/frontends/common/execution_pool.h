#pragma once

#include <memory>
#include <span>

#include "base/reusable.h"
#include "runtime/compilation.h"

namespace nnferry {

struct InputBuffer {
  Shape shape;
  const void* data = nullptr;
};

struct OutputBuffer {
  // Nothing is written to one that is too small.
  std::span<std::byte> bytes;
  // If set, it is enlarged as needed, and `bytes` made to cover it.
  Storage* growable = nullptr;
  // A successful run sets these two.
  Shape shape;
  bool fits = true;
};

// Runs a model without variables in callers' buffers, at any alignment and on any number of threads
// at once. Each run borrows an Execution, so a client that makes a new object for every run still
// finds its memory planned and warm.
class ExecutionPool {
 public:
  explicit ExecutionPool(std::shared_ptr<const Compilation> compilation);
  ~ExecutionPool();

  // Compiles for these shapes ahead of the first run.
  Status Prepare(std::span<const Shape> input_shapes) const;
  Status Run(std::span<const InputBuffer> inputs, std::span<OutputBuffer> outputs) const;

 private:
  class Member;

  template <typename Use>
  Status WithMember(const Use& use) const;

  std::shared_ptr<const Compilation> compilation_;
  Reusable<Member> members_;
};

}  // namespace nnferry
