#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontends/tflite/sparsity.h"
#include "graph/tensor.h"

namespace nnferry::tflite {

// Yields an operator's options, in order. A file's table and the host's struct list the same
// fields in the same order, so one sequence of calls reads either. Trailing fields may be left
// unread, which matters since older hosts have shorter structs.
class OptionReader {
 public:
  virtual ~OptionReader() = default;

  // A file leaves out a field that has its default value.
  virtual Result<int32_t> Int(int32_t default_value) = 0;
  Result<int32_t> Int() { return Int(0); }
  virtual Result<float> Float() = 0;
  virtual Result<bool> Bool() = 0;
  virtual Result<int32_t> Enum() = 0;
  virtual Result<std::vector<int32_t>> IntList() = 0;
  // The padding mode in a file's numbering: 0 is SAME and 1 is VALID.
  virtual Result<int32_t> Padding() = 0;
  // Passes over fields that files alone have.
  virtual void SkipRetired(int count) = 0;
};

struct SourceTensor {
  std::string_view name;
  DataType data_type = DataType::kFloat32;
  std::span<const int32_t> dims;
  std::span<const int32_t> dims_signature;
  Quantization quantization;  // As it is declared, which may be loosely.
  Buffer data;                // Of a constant. It may be misaligned.
  std::optional<Sparsity> sparsity;
  bool is_variable = false;
};

struct SourceOperator {
  int32_t code = 0;
  std::string_view custom_name;
  int32_t version = 1;
  std::span<const int32_t> inputs;  // -1 is an omitted one.
  std::span<const int32_t> outputs;
  std::span<const std::byte> custom_options;
};

// One LiteRT subgraph, in a file or in the host's interpreter. Nothing in it is trusted.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t tensor_count() const = 0;
  virtual Result<SourceTensor> GetTensor(int32_t index) = 0;
  virtual Result<SourceOperator> GetOperator(int32_t index) = 0;
  // For an operator that GetOperator has yielded. `kind` is the tag of its options in a file.
  // Options that are absent, or of another kind, read as their defaults.
  virtual std::unique_ptr<OptionReader> GetOptions(int32_t index, uint8_t kind) = 0;
};

// Files and the host number the element types differently.
Result<DataType> TypeFromFile(int32_t code);
Result<DataType> TypeFromHost(int32_t code);

}  // namespace nnferry::tflite
