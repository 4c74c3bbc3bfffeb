#include "frontends/tflite/host_source.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/integer_math.h"

namespace nnferry::tflite {
namespace {

template <typename T>
std::vector<T> CopyOf(const TfLiteArray<T>* array) {
  const std::span<const T> values = SpanOf(array);
  return {values.begin(), values.end()};
}

std::string_view TextOf(const char* text) { return text == nullptr ? "" : text; }

// Walks a C struct, whose members each start at a multiple of their alignment.
class HostOptions final : public OptionReader {
 public:
  explicit HostOptions(const void* fields) : fields_(static_cast<const std::byte*>(fields)) {}

  Result<int32_t> Int(int32_t default_value) override { return Next(default_value); }
  Result<float> Float() override { return Next(0.0F); }
  Result<bool> Bool(bool default_value) override {
    return Next<uint8_t>(default_value ? 1 : 0) != 0;
  }
  Result<int32_t> Long() override { return Next(0); }
  Result<std::string> Text() override { return std::string(TextOf(Next<const char*>(nullptr))); }
  Result<int32_t> Enum() override { return Next(0); }
  Result<int32_t> Padding() override { return Next(1) - 1; }  // The host's 0 is "unknown".
  void SkipRetired(int /*count*/) override {}
  bool is_file() const override { return false; }

  Result<std::vector<float>> FloatList() override {
    const int32_t count = Next(0);
    const auto* values = Next<const float*>(nullptr);
    return std::vector(values, values + count);
  }

  Result<std::vector<int32_t>> IntList() override {
    const auto values = Next(std::array<int32_t, 8>{});
    const int32_t count = Next(0);
    if (count < 0 || count > std::ssize(values)) return Invalid("{} axes are not valid", count);
    return std::vector(values.begin(), values.begin() + count);
  }

 private:
  template <typename T>
  T Next(T value) {
    offset_ = RoundUp(offset_, alignof(T));
    if (fields_ != nullptr) std::memcpy(&value, fields_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    return value;
  }

  const std::byte* fields_;
  int64_t offset_ = 0;
};

Result<Quantization> QuantizationOf(const TfLiteTensor& tensor) {
  if (tensor.quantization_type == TfLiteTensor::kNotQuantized) return {};
  if (tensor.quantization_type != TfLiteTensor::kAffine || tensor.quantization == nullptr) {
    return Unsupported("quantisation of kind {} is not supported", tensor.quantization_type);
  }
  const auto& affine = *static_cast<const TfLiteAffineQuantization*>(tensor.quantization);
  return Quantization{CopyOf(affine.scales), CopyOf(affine.zero_points), affine.axis};
}

Sparsity SparsityOf(const TfLiteSparsity& stored) {
  Sparsity sparsity{CopyOf(stored.traversal_order), CopyOf(stored.block_map)};
  for (const TfLiteSparseLevel& level : std::span(stored.levels, stored.level_count)) {
    Sparsity::Level& copy = sparsity.levels.emplace_back();
    copy.format = level.format;
    // Older hosts leave the members that the format does not use uninitialised.
    if (level.format == Sparsity::Level::kDense) {
      copy.dense_size = level.dense_size;
    } else {
      copy.segments = CopyOf(level.segments);
      copy.indices = CopyOf(level.indices);
    }
  }
  return sparsity;
}

Result<std::pair<TfLiteNode*, TfLiteRegistration*>> Lookup(TfLiteContext& context, int32_t index) {
  TfLiteNode* node = nullptr;
  TfLiteRegistration* registration = nullptr;
  if (context.GetNodeAndRegistration(&context, index, &node, &registration) != TfLiteStatus::kOk) {
    return Invalid("the interpreter has no node {}", index);
  }
  return std::pair(node, registration);
}

}  // namespace

std::unique_ptr<OptionReader> ReadStruct(const void* fields) {
  return std::make_unique<HostOptions>(fields);
}

OwnedIntArray MakeIntArray(std::span<const int32_t> values) {
  OwnedIntArray array(
      static_cast<TfLiteIntArray*>(std::malloc(sizeof(TfLiteIntArray) + values.size_bytes())));
  if (array == nullptr) throw std::bad_alloc();
  array->size = static_cast<int32_t>(values.size());
  std::copy(values.begin(), values.end(), reinterpret_cast<int32_t*>(array.get() + 1));
  return array;
}

Result<SourceTensor> HostSource::GetTensor(int32_t index) {
  if (index < 0 || std::cmp_greater_equal(index, tensor_count())) {
    return Invalid("there is no tensor {}", index);
  }
  const TfLiteTensor& stored = context_.tensors[index];
  if (stored.allocation_type >= TfLiteAllocation::kNotInMemory) {
    return Unsupported("it is not in the processor's memory");
  }
  SourceTensor tensor{.name = TextOf(stored.name),
                      .dims = SpanOf(stored.dims),
                      .dims_signature = SpanOf(stored.dims_signature),
                      .is_variable = stored.is_variable};
  tensor.element = NNF_TRY(TypeFromHost(stored.type));
  if (stored.quantization_type == TfLiteTensor::kBlockwise && stored.quantization != nullptr) {
    const auto& blocks = *static_cast<const TfLiteBlockwiseQuantization*>(stored.quantization);
    tensor.blocks = {blocks.scales, blocks.zero_points, blocks.block_size};
  } else {
    tensor.quantization = NNF_TRY(QuantizationOf(stored));
  }
  // A computed constant changes with the inputs' shapes, so it counts as an ordinary tensor.
  if (stored.allocation_type == TfLiteAllocation::kConstant) {
    if (stored.data == nullptr) return Unsupported("its data is not loaded");
    tensor.data = Buffer::Borrow({static_cast<const std::byte*>(stored.data), stored.bytes});
    if (stored.sparsity != nullptr) tensor.sparsity = SparsityOf(*stored.sparsity);
  }
  return tensor;
}

Result<SourceOperator> HostSource::GetOperator(int32_t index) {
  const auto [node, registration] = NNF_TRY(Lookup(context_, index));
  return SourceOperator{.code = registration->builtin_code,
                        .custom_name = TextOf(registration->custom_name),
                        .version = registration->version,
                        .inputs = SpanOf(node->inputs),
                        .outputs = SpanOf(node->outputs),
                        .intermediates = SpanOf(node->intermediates),
                        .custom_options = {static_cast<const std::byte*>(node->custom_data),
                                           static_cast<size_t>(node->custom_data_size)}};
}

std::unique_ptr<OptionReader> HostSource::GetOptions(int32_t index, uint16_t /*kind*/) {
  return ReadStruct(GetNode(index).value()->builtin_data);
}

Result<SourceSubgraph> HostSource::GetSubgraph(int32_t index) {
  return Unsupported("the interpreter does not show subgraph {}", index);
}

Result<std::span<const TfLiteDelegateParams>> HostSource::Preview(std::span<const int32_t> nodes) {
  TfLiteDelegateParams* partitions = nullptr;
  int32_t count = 0;
  if (context_.PreviewDelegatePartitioning(&context_, MakeIntArray(nodes).get(), &partitions,
                                           &count) != TfLiteStatus::kOk) {
    return Invalid("the interpreter does not say how it would partition the model");
  }
  return std::span<const TfLiteDelegateParams>(partitions, count);
}

Result<TfLiteNode*> HostSource::GetNode(int32_t index) {
  return NNF_TRY(Lookup(context_, index)).first;
}

Result<std::vector<int32_t>> HostSource::ExecutionPlan() {
  TfLiteIntArray* plan = nullptr;
  if (context_.GetExecutionPlan(&context_, &plan) != TfLiteStatus::kOk) {
    return Invalid("the interpreter has no execution plan");
  }
  return CopyOf(plan);
}

// The context does not list them, but they are the outputs of a partition that takes every node.
Result<std::vector<int32_t>> HostSource::Outputs() {
  const OwnedIntArray nodes = MakeIntArray(NNF_TRY(ExecutionPlan()));
  TfLiteDelegateParams* partitions = nullptr;
  int32_t count = 0;
  if (context_.PreviewDelegatePartitioning(&context_, nodes.get(), &partitions, &count) !=
      TfLiteStatus::kOk) {
    return Invalid("the interpreter cannot partition its graph");
  }
  std::vector<int32_t> outputs;
  for (const TfLiteDelegateParams& partition : std::span(partitions, count)) {
    for (const int32_t index : SpanOf(partition.outputs)) outputs.push_back(index);
  }
  return outputs;
}

}  // namespace nnferry::tflite
