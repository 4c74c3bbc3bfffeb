#pragma once

#include <vector>

#include "frontends/tflite/claims.h"
#include "frontends/tflite/host.h"
#include "runtime/execution.h"

namespace nnferry::tflite {

// Runs one partition on the host's tensors. It needs nothing of the delegate, which may be
// destroyed first.
class Kernel {
 public:
  Kernel(std::shared_ptr<const Compilation> compilation, std::span<const int32_t> inputs,
         std::span<const int32_t> outputs, std::vector<int32_t> states);

  // Takes the inputs' shapes, and sizes the outputs. No tensor need have data yet.
  Status Prepare(TfLiteContext& context);
  // Allocates nothing while shapes stay the same.
  Status Invoke(TfLiteContext& context);
  // Gives the host back the memory that it must free. Call it before the kernel is destroyed.
  void Release(TfLiteContext& context);

 private:
  struct Port {
    int32_t index;         // Of the host's tensor.
    size_t bytes = 0;      // Of an input, as it was prepared.
    bool dynamic = false;  // Of an output: it is sized and filled after the run.
    // LiteRT's Python binding reads an empty tensor only if its data is null. The memory of an
    // empty dynamic output therefore waits here, since only the host knows how to free it.
    void* parked = nullptr;
  };

  Status PrepareOutput(TfLiteContext& context, size_t position);
  Status DeliverDynamicOutput(TfLiteContext& context, size_t position);

  std::shared_ptr<const Compilation> compilation_;
  Execution execution_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<int32_t> states_;
  std::vector<const void*> input_data_;
  std::vector<void*> output_data_;
};

}  // namespace nnferry::tflite
