#pragma once

#include "base/shared_memory.h"
#include "devices/nnapi/blueprint.h"
#include "devices/nnapi/library.h"

namespace nnferry::nnapi::vendor {

// A finished model in a vendor's library, with all that it reads.
class VendorModel {
 public:
  // A model that is only asked about need not have its weights copied.
  enum class Weights { kInPlace, kInSharedMemory };

  static Result<VendorModel> Create(const Functions& library, const Blueprint& blueprint,
                                    Weights weights, bool allow_fp16);

  ANeuralNetworksModel* get() const { return model_.get(); }

 private:
  Status AddOperands(const Functions& library, const Blueprint& blueprint);
  Status PointAtWeights(const Functions& library, const Blueprint& blueprint);
  Status ShareWeights(const Functions& library, const Blueprint& blueprint);

  // The model is freed first.
  std::vector<Buffer> weights_;
  Descriptor file_;
  Owned<ANeuralNetworksMemory> memory_;
  Owned<ANeuralNetworksModel> model_;
};

}  // namespace nnferry::nnapi::vendor
