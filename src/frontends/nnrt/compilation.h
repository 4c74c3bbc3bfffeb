#pragma once

#include <optional>

#include "frontends/common/execution_pool.h"
#include "frontends/nnrt/cache_folder.h"

namespace nnferry::nnrt {

// What a built compilation and its executors share.
struct Compiled {
  explicit Compiled(std::shared_ptr<const Compilation> compilation)
      : pool(std::move(compilation)) {}

  ExecutionPool pool;
  // As the model declares them, so a scalar may have no shape.
  std::vector<NN_TensorDesc> inputs;
  std::vector<NN_TensorDesc> outputs;
};

}  // namespace nnferry::nnrt

struct OH_NNCompilation {
  std::shared_ptr<const nnferry::nnrt::Draft> draft;
  bool is_offline = false;
  std::span<const std::byte> imported;
  std::optional<nnferry::nnrt::CacheFolder> cache;
  std::string model_name;

  size_t device = 0;
  OH_NN_PerformanceMode performance = OH_NN_PERFORMANCE_NONE;
  OH_NN_Priority priority = OH_NN_PRIORITY_NONE;
  bool allow_fp16 = false;

  std::shared_ptr<const nnferry::nnrt::Compiled> compiled;
};
