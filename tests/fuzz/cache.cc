// The input is an NNRT cache that lacks only its checksum, and a damaged entry of the runtime's.
#include <algorithm>
#include <filesystem>
#include <vector>

#include "api/nnrt.h"
#include "base/replace_file.h"
#include "harness.h"
#include "runtime/disk_cache.h"

namespace nnferry::fuzz {
namespace {

void Run(const nnrt::Functions& api, OH_NNExecutor* executor) {
  const auto make = [&](auto count_of, auto describe) {
    size_t count = 0;
    count_of(executor, &count);
    std::vector<NN_Tensor*> tensors(count);
    for (size_t i = 0; i < count; ++i) {
      NN_TensorDesc* description = describe(executor, i);
      tensors[i] = api.Tensor_CreateWithSize(0, description, size_t{1} << 14);
      api.TensorDesc_Destroy(&description);
    }
    return tensors;
  };
  auto inputs = make(api.Executor_GetInputCount, api.Executor_CreateInputTensorDesc);
  auto outputs = make(api.Executor_GetOutputCount, api.Executor_CreateOutputTensorDesc);
  api.Executor_RunSync(executor, inputs.data(), inputs.size(), outputs.data(), outputs.size());
  for (NN_Tensor* tensor : inputs) api.Tensor_Destroy(&tensor);
  for (NN_Tensor* tensor : outputs) api.Tensor_Destroy(&tensor);
}

void RestoreModel(Bytes contents) {
  const Digest digest = Digest().AddBytes(contents);
  const char info[] = {'1', '\n'};
  ReplaceFile("0.nncache", {std::as_bytes(std::span(&digest, 1)), contents});
  ReplaceFile("cache_info.nncache", {std::as_bytes(std::span(info))});

  const nnrt::Functions& api = NnrtFunctions();
  OH_NNCompilation* compilation = api.Compilation_ConstructForCache();
  api.Compilation_SetCache(compilation, ".", 1);
  api.Compilation_Build(compilation);
  OH_NNExecutor* executor = api.Executor_Construct(compilation);
  if (executor != nullptr) Run(api, executor);
  api.Executor_Destroy(&executor);
  api.Compilation_Destroy(&compilation);
}

void DamageEntry(Bytes contents) {
  const DiskCache cache("entries", Digest());
  cache.Store("weights", contents);
  Require(std::ranges::equal(cache.Load("weights").bytes(), contents), "an entry is read whole");
  const std::string folder = std::filesystem::directory_iterator("entries")->path();
  ReplaceFile(std::filesystem::directory_iterator(folder)->path(), {contents});
  Require(!cache.Load("weights"), "a damaged entry is absent");
}

}  // namespace

void Fuzz(Bytes input) {
  RestoreModel(input);
  DamageEntry(input);
}

}  // namespace nnferry::fuzz
