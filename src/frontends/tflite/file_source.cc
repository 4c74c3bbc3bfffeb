#include "frontends/tflite/file_source.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "format_generated.h"

namespace nnferry::tflite {
namespace {

static_assert(std::endian::native == std::endian::little, "the file's numbers are read in place");

constexpr uint32_t kFormatVersion = 3;

template <typename T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

template <typename T>
size_t CountOf(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

template <typename T>
std::span<const T> SpanOf(const flatbuffers::Vector<T>* list) {
  return {list == nullptr ? nullptr : list->data(), CountOf(list)};
}

std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view() : std::string_view(text->c_str(), text->size());
}

template <typename T>
Result<const T*> Entry(const Tables<T>* tables, int64_t index, std::string_view what) {
  if (index < 0 || std::cmp_greater_equal(index, CountOf(tables))) {
    return Invalid("there is no {} {}", what, index);
  }
  return tables->Get(index);
}

// A FlatBuffer is below 2 GiB. What follows it in a larger file is reached by checked offsets.
flatbuffers::Verifier VerifierOf(const Buffer& file) {
  return {reinterpret_cast<const uint8_t*>(file.data()),
          std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
}

Failure Damaged() { return Invalid("the .tflite file is truncated or damaged"); }

class FileOptions final : public OptionReader {
 public:
  FileOptions(const Buffer& file, const format::Options* table)
      : verifier_(VerifierOf(file)), table_(reinterpret_cast<const flatbuffers::Table*>(table)) {}

  Result<int32_t> Int(int32_t default_value) override { return Scalar<int32_t>(default_value); }
  Result<float> Float() override { return Scalar<float>(0); }
  Result<bool> Bool() override { return NNF_TRY(Scalar<uint8_t>(0)) != 0; }
  Result<int32_t> Enum() override { return NNF_TRY(Scalar<uint8_t>(0)); }
  Result<int32_t> Padding() override { return Enum(); }
  void SkipRetired(int count) override { next_ += count; }

  Result<std::vector<int32_t>> IntList() override {
    const flatbuffers::voffset_t field = NextField();
    if (table_ == nullptr) return {};
    if (!table_->VerifyOffset(verifier_, field)) return Damaged();
    const auto* list = table_->GetPointer<const flatbuffers::Vector<int32_t>*>(field);
    if (!verifier_.VerifyVector(list)) return Damaged();
    const std::span<const int32_t> values = SpanOf(list);
    if (values.size() > kMaxRank) {
      return Unsupported("{} axes are above the limit of {}", values.size(), kMaxRank);
    }
    return std::vector(values.begin(), values.end());
  }

 private:
  flatbuffers::voffset_t NextField() { return flatbuffers::FieldIndexToOffset(next_++); }

  template <typename T>
  Result<T> Scalar(T default_value) {
    const flatbuffers::voffset_t field = NextField();
    if (table_ == nullptr) return default_value;
    if (!table_->VerifyField<T>(verifier_, field, sizeof(T))) return Damaged();
    return table_->GetField<T>(field, default_value);
  }

  flatbuffers::Verifier verifier_;
  const flatbuffers::Table* table_;
  int next_ = 0;
};

class FileSource final : public Source {
 public:
  FileSource(Buffer file, const format::Model& model, const format::Subgraph& subgraph)
      : file_(std::move(file)), model_(model), subgraph_(subgraph) {}

  size_t tensor_count() const override { return CountOf(subgraph_.tensors()); }

  Result<SourceTensor> GetTensor(int32_t index) override {
    const format::Tensor& table = *NNF_TRY(Entry(subgraph_.tensors(), index, "tensor"));
    if (table.external_buffer() != 0) return Unsupported("data in another file is not supported");
    SourceTensor tensor{.name = TextOf(table.name()),
                        .dims = SpanOf(table.shape()),
                        .dims_signature = SpanOf(table.shape_signature()),
                        .is_variable = table.is_variable()};
    NNF_TRY(Spend(tensor.name.size()));
    tensor.data_type = NNF_TRY(TypeFromFile(table.type()));
    if (table.quantization() != nullptr) tensor.quantization = NNF_TRY(Read(*table.quantization()));
    if (table.sparsity() != nullptr) tensor.sparsity = NNF_TRY(Read(*table.sparsity()));
    if (table.buffer() != 0) {
      const format::Buffer& buffer = *NNF_TRY(Entry(model_.buffers(), table.buffer(), "buffer"));
      tensor.data = NNF_TRY(Bytes(buffer.data(), buffer.offset(), buffer.size()));
    }
    return tensor;
  }

  Result<SourceOperator> GetOperator(int32_t index) override {
    const format::Operator& op = *NNF_TRY(Entry(subgraph_.operators(), index, "operator"));
    const format::OperatorCode& code =
        *NNF_TRY(Entry(model_.operator_codes(), op.code_index(), "operator code"));
    const Buffer custom_options =
        NNF_TRY(Bytes(op.custom_options(), op.custom_options_offset(), op.custom_options_size()));
    NNF_TRY(Spend(CountOf(op.inputs()) + CountOf(op.outputs()) + custom_options.size()));
    return SourceOperator{
        .code = std::max<int32_t>(code.short_code(), static_cast<int32_t>(code.code())),
        .custom_name = TextOf(code.custom_name()),
        .version = code.version(),
        .inputs = SpanOf(op.inputs()),
        .outputs = SpanOf(op.outputs()),
        .custom_options = custom_options.bytes()};
  }

  std::unique_ptr<OptionReader> GetOptions(int32_t index, uint8_t kind) override {
    const format::Operator& op = *subgraph_.operators()->Get(index);
    return std::make_unique<FileOptions>(file_, op.options_kind() == kind ? op.options() : nullptr);
  }

 private:
  // Any number of tables can point at one long list. Counting the entries that we take keeps time
  // and memory in proportion to the file.
  Status Spend(size_t entries) {
    constexpr size_t kEntriesPerByte = 16;
    spent_ += entries;
    if (spent_ / kEntriesPerByte > file_.size()) return Invalid("the file's lists overlap");
    return {};
  }

  template <typename To, typename From>
  Result<std::vector<To>> Copy(const flatbuffers::Vector<From>* list) {
    NNF_TRY(Spend(CountOf(list)));
    std::vector<To> values(CountOf(list));
    for (size_t i = 0; i < values.size(); ++i) {
      From value;  // The verifier lets 64-bit entries be misaligned.
      std::memcpy(&value, list->Data() + i * sizeof(From), sizeof(From));
      if constexpr (sizeof(From) > sizeof(To)) {
        if (!std::in_range<To>(value)) return Invalid("{} is out of range", value);
      }
      values[i] = static_cast<To>(value);
    }
    return values;
  }

  // Bytes that lie either in the FlatBuffer or after it. The result is absent if there are none.
  Result<Buffer> Bytes(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset,
                       uint64_t size) const {
    if (CountOf(inside) > 0) {
      return file_.Slice(std::as_bytes(SpanOf(inside)).data() - file_.data(), inside->size());
    }
    if (offset <= 1) return Buffer();
    if (offset > file_.size() || size > file_.size() - offset) {
      return Invalid("{} bytes at offset {} lie outside the file", size, offset);
    }
    return file_.Slice(offset, size);
  }

  Result<Quantization> Read(const format::Quantization& table) {
    if (table.scheme() != 0) {
      return Unsupported("blockwise, multi-axis and custom quantisation are not supported");
    }
    Quantization quantization{.axis = table.axis()};
    quantization.scales = NNF_TRY(Copy<float>(table.scales()));
    if (quantization.scales.empty()) return quantization;
    quantization.zero_points = NNF_TRY(Copy<int32_t>(table.zero_points()));
    return quantization;
  }

  Result<std::vector<int32_t>> Read(format::Indices kind, const void* table) {
    if (table == nullptr) return {};
    switch (kind) {
      case format::Indices::Ints:
        return Copy<int32_t>(static_cast<const format::Ints*>(table)->values());
      case format::Indices::Shorts:
        return Copy<int32_t>(static_cast<const format::Shorts*>(table)->values());
      case format::Indices::Bytes:
        return Copy<int32_t>(static_cast<const format::Bytes*>(table)->values());
      default:
        return {};
    }
  }

  Result<Sparsity> Read(const format::Sparsity& table) {
    Sparsity sparsity;
    sparsity.traversal_order = NNF_TRY(Copy<int32_t>(table.traversal_order()));
    sparsity.block_map = NNF_TRY(Copy<int32_t>(table.block_map()));
    for (size_t i = 0; i < CountOf(table.levels()); ++i) {
      const format::SparseLevel& stored = *table.levels()->Get(i);
      Sparsity::Level& level = sparsity.levels.emplace_back();
      level.format = static_cast<uint8_t>(stored.format());
      level.dense_size = stored.dense_size();
      level.segments = NNF_TRY(Read(stored.segments_type(), stored.segments()));
      level.indices = NNF_TRY(Read(stored.indices_type(), stored.indices()));
    }
    return sparsity;
  }

  Buffer file_;
  const format::Model& model_;
  const format::Subgraph& subgraph_;
  size_t spent_ = 0;
};

Result<uint32_t> SubgraphOf(const format::Model& model, std::string_view signature) {
  if (signature.empty()) return 0;
  std::vector<std::string_view> keys;
  for (size_t i = 0; i < CountOf(model.signatures()); ++i) {
    const format::Signature& entry = *model.signatures()->Get(i);
    if (keys.emplace_back(TextOf(entry.key())) == signature) return entry.subgraph();
  }
  return Invalid("there is no signature '{}'; the model has [{}]", signature,
                 fmt::join(keys, ", "));
}

}  // namespace

Result<FileSubgraph> OpenSubgraph(const Buffer& file, std::string_view signature) {
  // The verifier checks alignment from the start of the file, not in memory.
  const bool aligned = reinterpret_cast<uintptr_t>(file.data()) % alignof(uint64_t) == 0;
  const Buffer bytes = aligned ? file : Buffer::Copy(file.bytes());
  flatbuffers::Verifier verifier = VerifierOf(bytes);
  if (!format::VerifyModelBuffer(verifier)) return Damaged();

  const format::Model& model = *format::GetModel(bytes.data());
  if (model.version() != kFormatVersion) {
    return Unsupported(".tflite version {} is not supported, only {}", model.version(),
                       kFormatVersion);
  }
  const uint32_t index = NNF_TRY(SubgraphOf(model, signature));
  const format::Subgraph& subgraph = *NNF_TRY(Entry(model.subgraphs(), index, "subgraph"));
  return FileSubgraph{.source = std::make_unique<FileSource>(bytes, model, subgraph),
                      .operator_count = static_cast<int32_t>(CountOf(subgraph.operators())),
                      .inputs = SpanOf(subgraph.inputs()),
                      .outputs = SpanOf(subgraph.outputs())};
}

}  // namespace nnferry::tflite
