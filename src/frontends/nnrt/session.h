#pragma once

#include <mutex>

#include "frontends/nnrt/compilation.h"

namespace nnferry::nnrt {

// An executor's runs, one at a time, and the shapes that the last one gave.
class Session {
 public:
  explicit Session(std::shared_ptr<const Compiled> compiled);

  const Compiled& compiled() const { return *compiled_; }
  // Its address stays the same.
  const std::vector<int32_t>& output_shape(size_t index) const { return output_shapes_[index]; }

  // Checks an input against the model's, and gives it in the runtime's terms.
  Result<InputBuffer> CheckInput(size_t index, const NN_TensorDesc& given,
                                 std::span<const std::byte> bytes) const;

  // An output that does not fit is an error, but its shape is known afterwards.
  Status Run(std::span<const InputBuffer> inputs, std::span<const std::span<std::byte>> outputs);
  // The same for tensors, whose descriptors get the outputs' shapes.
  Status Check(std::span<NN_Tensor* const> inputs, std::span<NN_Tensor* const> outputs) const;
  Status Run(std::span<NN_Tensor* const> inputs, std::span<NN_Tensor* const> outputs);

 private:
  Status RunBound();

  std::shared_ptr<const Compiled> compiled_;
  std::mutex mutex_;
  std::vector<InputBuffer> inputs_;
  std::vector<OutputBuffer> outputs_;
  std::vector<std::vector<int32_t>> output_shapes_;
};

// A descriptor for a client, in which a scalar has the shape [1].
NN_TensorDesc WithShape(NN_TensorDesc description);

}  // namespace nnferry::nnrt
