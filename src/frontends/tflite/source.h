#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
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
  virtual Result<bool> Bool(bool default_value) = 0;
  Result<bool> Bool() { return Bool(false); }
  // 64 bits in a file, of which LiteRT keeps 32.
  virtual Result<int32_t> Long() = 0;
  virtual Result<std::string> Text() = 0;
  virtual Result<std::vector<float>> FloatList() = 0;
  virtual Result<int32_t> Enum() = 0;
  virtual Result<std::vector<int32_t>> IntList() = 0;
  // A padding mode in a file's numbering: 0 is SAME or REFLECT, and 1 is VALID or SYMMETRIC.
  virtual Result<int32_t> Padding() = 0;
  // Passes over fields that files alone have.
  virtual void SkipRetired(int count) = 0;
  // For the few options whose order differs.
  virtual bool is_file() const = 0;
};

// Elements of 2 or 4 bits are packed, the first one lowest. They are widened to `data_type`.
struct ElementType {
  DataType data_type = DataType::kFloat32;
  int packed_bits = 0;
};

// A scale for each block of a row. The first two are the indices of tensors.
struct BlockQuantization {
  int32_t scales;
  int32_t zero_points;
  int32_t block_size;
};

struct SourceTensor {
  std::string_view name;
  ElementType element;
  std::span<const int32_t> dims;
  std::span<const int32_t> dims_signature;
  Quantization quantization;  // As it is declared, which may be loosely.
  std::optional<BlockQuantization> blocks;
  Buffer data;  // Of a constant. It may be misaligned.
  std::optional<Sparsity> sparsity;
  bool is_variable = false;
};

struct SourceOperator {
  int32_t code = 0;
  std::string_view custom_name;
  int32_t version = 1;
  std::span<const int32_t> inputs;  // -1 is an omitted one.
  std::span<const int32_t> outputs;
  std::span<const int32_t> intermediates;  // Tensors that only carry scales.
  std::span<const std::byte> custom_options;
};

class Source;

struct SourceSubgraph {
  std::unique_ptr<Source> source;  // Keeps the file's bytes alive.
  int32_t operator_count;
  std::span<const int32_t> inputs;
  std::span<const int32_t> outputs;
  Buffer metadata;  // What the model says of these, if anything.
};

// Added to the tag of options that a file keeps in its second field for them.
inline constexpr uint16_t kLaterOptions = 256;

// One LiteRT subgraph, in a file or in the host's interpreter. Nothing in it is trusted.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t tensor_count() const = 0;
  virtual Result<SourceTensor> GetTensor(int32_t index) = 0;
  virtual Result<SourceOperator> GetOperator(int32_t index) = 0;
  // For an operator that GetOperator has yielded. `kind` is the tag of its options in a file.
  // Options that are absent, or of another kind, read as their defaults.
  virtual std::unique_ptr<OptionReader> GetOptions(int32_t index, uint16_t kind) = 0;
  // Another subgraph of the model. The host does not show its own.
  virtual Result<SourceSubgraph> GetSubgraph(int32_t index) = 0;
};

// Files and the host number the element types differently.
Result<ElementType> TypeFromFile(int32_t code);
Result<ElementType> TypeFromHost(int32_t code);
int32_t TypeToHost(DataType type);

}  // namespace nnferry::tflite
