#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "frontends/tflite/host.h"
#include "frontends/tflite/source.h"

namespace nnferry::tflite {

struct FreeIntArray {
  void operator()(TfLiteIntArray* array) const { std::free(array); }
};
using OwnedIntArray = std::unique_ptr<TfLiteIntArray, FreeIntArray>;

// An array that the host may release. Throws std::bad_alloc.
OwnedIntArray MakeIntArray(std::span<const int32_t> values);

// Options in the layout of the host's structs. Null reads as the defaults.
std::unique_ptr<OptionReader> ReadStruct(const void* fields);

// The subgraph that the host offers to a delegate. It is usable only during the delegate's Prepare.
// Constants borrow the host's model, which outlives its interpreters.
class HostSource final : public Source {
 public:
  explicit HostSource(TfLiteContext& context) : context_(context) {}

  size_t tensor_count() const override { return context_.tensors_size; }
  Result<SourceTensor> GetTensor(int32_t index) override;
  Result<SourceOperator> GetOperator(int32_t index) override;
  std::unique_ptr<OptionReader> GetOptions(int32_t index, uint16_t kind) override;
  Result<SourceSubgraph> GetSubgraph(int32_t index) override;

  bool IsStateful(int32_t index) const { return context_.tensors[index].is_variable; }
  // The nodes' indices, in the order in which they run.
  Result<std::vector<int32_t>> ExecutionPlan();
  // The tensors that the host's own caller reads.
  Result<std::vector<int32_t>> Outputs();
  // The partitions that the host would make of these nodes. They last until the next call.
  Result<std::span<const TfLiteDelegateParams>> Preview(std::span<const int32_t> nodes);
  Result<TfLiteNode*> GetNode(int32_t index);

 private:
  TfLiteContext& context_;
};

}  // namespace nnferry::tflite
