// A .tflite or .ms file is loaded and run on both devices, with its own bytes as inputs.
#include "nnferry/model.h"

#include "base/buffer.h"
#include "harness.h"

namespace nnferry::fuzz {
namespace {

// An exception that reached the API is a check that is missing.
template <typename T>
bool Succeeded(const Result<T>& result) {
  if (result) return true;
  Require(result.error().code != ErrorCode::kInternal, result.error().message.c_str());
  return false;
}

void Run(const Model& model, Bytes pattern) {
  std::vector<Storage> memory;
  std::vector<TensorView> inputs;
  size_t total = 0;
  for (const TensorDescription& input : model.inputs()) {
    if (!input.shape) return;
    size_t size = SizeOf(input.type);
    for (const int64_t length : *input.shape) size *= length;
    total += size;
    if (total > kMaxAllocation) return;
    inputs.push_back({input.type, *input.shape, {memory.emplace_back(size).data(), size}});
  }
  Result<Instance> instance = model.NewInstance();
  if (!Succeeded(instance)) return;
  // Zeros pass for indices and sizes, and the pattern seldom does.
  for (const std::byte mask : {std::byte{0}, std::byte{0xff}}) {
    for (const Storage& storage : memory) {
      for (size_t i = 0; i < storage.size(); ++i) {
        storage.data()[i] = pattern[pattern.size() - 1 - i % pattern.size()] & mask;
      }
    }
    if (!Succeeded(instance->Run(inputs))) continue;
    Require(instance->outputs().size() == model.outputs().size(), "a run gives every output");
  }
}

}  // namespace

void Fuzz(Bytes input) {
  for (const char* device : {"cpu", "reference"}) {
    const Result<Model> model = Model::FromBytes(input, {{"device", device}, {"num_threads", "1"}});
    if (!Succeeded(model)) return;
    Run(*model, input);
  }
}

}  // namespace nnferry::fuzz
