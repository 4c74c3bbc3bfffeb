#include "frontends/tflite/file_source.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "format_generated.h"
#include "frontends/files/flat_buffer.h"

namespace nnferry::tflite {
namespace {

constexpr uint32_t kFormatVersion = 3;

Failure Damaged() { return Invalid("the .tflite file is truncated or damaged"); }

// Any number of tables can point at one long list, or call one subgraph. Counting the entries that
// we take keeps time and memory in proportion to the file.
class Budget {
 public:
  explicit Budget(size_t file_size) : file_size_(file_size) {}

  Status Spend(size_t entries) {
    constexpr size_t kEntriesPerByte = 16;
    spent_ += entries;
    if (spent_ / kEntriesPerByte > file_size_) {
      return Unsupported(
          "it repeats lists or subgraphs above the limit of {} entries for each byte",
          kEntriesPerByte);
    }
    return {};
  }

 private:
  size_t file_size_;
  size_t spent_ = 0;
};

class FileOptions final : public OptionReader {
 public:
  FileOptions(const Buffer& file, const format::Options* table, Budget& budget)
      : budget_(budget),
        verifier_(VerifierOf(file)),
        table_(reinterpret_cast<const flatbuffers::Table*>(table)) {}

  Result<int32_t> Int(int32_t default_value) override { return Scalar<int32_t>(default_value); }
  Result<float> Float() override { return Scalar<float>(0); }
  Result<bool> Bool(bool default_value) override {
    return NNF_TRY(Scalar<uint8_t>(default_value ? 1 : 0)) != 0;
  }
  Result<int32_t> Enum() override { return NNF_TRY(Scalar<uint8_t>(0)); }
  Result<int32_t> Padding() override { return Enum(); }
  void SkipRetired(int count) override { next_ += count; }

  bool is_file() const override { return true; }

  Result<int32_t> Long() override { return static_cast<int32_t>(NNF_TRY(Scalar<int64_t>(0))); }

  Result<std::string> Text() override {
    const std::span<const uint8_t> bytes = NNF_TRY(List<uint8_t>());
    return std::string(bytes.begin(), bytes.end());
  }

  Result<std::vector<float>> FloatList() override {
    const std::span<const float> values = NNF_TRY(List<float>());
    return std::vector(values.begin(), values.end());
  }

  Result<std::vector<int32_t>> IntList() override {
    const std::span<const int32_t> values = NNF_TRY(List<int32_t>());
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

  template <typename T>
  Result<std::span<const T>> List() {
    const flatbuffers::voffset_t field = NextField();
    if (table_ == nullptr) return {};
    if (!table_->VerifyOffset(verifier_, field)) return Damaged();
    const auto* list = table_->GetPointer<const flatbuffers::Vector<T>*>(field);
    if (!verifier_.VerifyVector(list)) return Damaged();
    NNF_TRY(budget_.Spend(CountOf(list)));
    return SpanOf(list);
  }

  Budget& budget_;
  flatbuffers::Verifier verifier_;
  const flatbuffers::Table* table_;
  int next_ = 0;
};

class FileSource final : public Source {
 public:
  FileSource(Buffer file, const format::Model& model, const format::Subgraph& subgraph,
             std::shared_ptr<Budget> budget)
      : file_(std::move(file)), model_(model), subgraph_(subgraph), budget_(std::move(budget)) {}

  static Result<SourceSubgraph> Open(const Buffer& file, const format::Model& model, int64_t index,
                                     const std::shared_ptr<Budget>& budget) {
    const format::Subgraph& subgraph = *NNF_TRY(Entry(model.subgraphs(), index, "subgraph"));
    NNF_TRY(budget->Spend(1 + CountOf(subgraph.tensors()) + CountOf(subgraph.operators()) +
                          CountOf(subgraph.inputs()) + CountOf(subgraph.outputs())));
    auto source = std::make_unique<FileSource>(file, model, subgraph, budget);
    const Buffer metadata = index == 0 ? source->Metadata("TFLITE_METADATA") : Buffer();
    return SourceSubgraph{.source = std::move(source),
                          .operator_count = static_cast<int32_t>(CountOf(subgraph.operators())),
                          .inputs = SpanOf(subgraph.inputs()),
                          .outputs = SpanOf(subgraph.outputs()),
                          .metadata = metadata};
  }

  Buffer Metadata(std::string_view name) const {
    for (size_t i = 0; i < CountOf(model_.metadata()); ++i) {
      const format::Metadata& entry = *model_.metadata()->Get(i);
      if (TextOf(entry.name()) == name) return BufferAt(entry.buffer()).value_or(Buffer());
    }
    return {};
  }

  Result<SourceSubgraph> GetSubgraph(int32_t index) override {
    return Open(file_, model_, index, budget_);
  }

  size_t tensor_count() const override { return CountOf(subgraph_.tensors()); }

  Result<SourceTensor> GetTensor(int32_t index) override {
    const format::Tensor& table = *NNF_TRY(Entry(subgraph_.tensors(), index, "tensor"));
    if (table.external_buffer() != 0) return Unsupported("data in another file is not supported");
    SourceTensor tensor{.name = TextOf(table.name()),
                        .dims = SpanOf(table.shape()),
                        .dims_signature = SpanOf(table.shape_signature()),
                        .is_variable = table.is_variable()};
    NNF_TRY(budget_->Spend(tensor.name.size()));
    tensor.element = NNF_TRY(TypeFromFile(table.type()));
    if (table.quantization() != nullptr) NNF_TRY(Read(*table.quantization(), tensor));
    if (table.sparsity() != nullptr) tensor.sparsity = NNF_TRY(Read(*table.sparsity()));
    if (table.buffer() != 0) tensor.data = NNF_TRY(BufferAt(table.buffer()));
    return tensor;
  }

  Result<SourceOperator> GetOperator(int32_t index) override {
    const format::Operator& op = *NNF_TRY(Entry(subgraph_.operators(), index, "operator"));
    const format::OperatorCode& code =
        *NNF_TRY(Entry(model_.operator_codes(), op.code_index(), "operator code"));
    const Buffer custom_options =
        NNF_TRY(Bytes(op.custom_options(), op.custom_options_offset(), op.custom_options_size()));
    NNF_TRY(budget_->Spend(CountOf(op.inputs()) + CountOf(op.outputs()) + custom_options.size()));
    return SourceOperator{
        .code = std::max<int32_t>(code.short_code(), static_cast<int32_t>(code.code())),
        .custom_name = TextOf(code.custom_name()),
        .version = code.version(),
        .inputs = SpanOf(op.inputs()),
        .outputs = SpanOf(op.outputs()),
        .intermediates = SpanOf(op.intermediates()),
        .custom_options = custom_options.bytes()};
  }

  std::unique_ptr<OptionReader> GetOptions(int32_t index, uint16_t kind) override {
    const format::Operator& op = *subgraph_.operators()->Get(index);
    const format::Options* table = op.options_kind() == kind ? op.options() : nullptr;
    if (op.later_options_kind() + kLaterOptions == kind) table = op.later_options();
    return std::make_unique<FileOptions>(file_, table, *budget_);
  }

 private:
  Result<Buffer> BufferAt(uint32_t index) const {
    const format::Buffer& buffer = *NNF_TRY(Entry(model_.buffers(), index, "buffer"));
    return Bytes(buffer.data(), buffer.offset(), buffer.size());
  }

  template <typename To, typename From>
  Result<std::vector<To>> Copy(const flatbuffers::Vector<From>* list) {
    NNF_TRY(budget_->Spend(CountOf(list)));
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

  Status Read(const format::Quantization& table, SourceTensor& tensor) {
    if (const format::Blockwise* blocks = table.scheme_as_Blockwise()) {
      tensor.blocks = {blocks->scales(), blocks->zero_points(), blocks->block_size()};
      return {};
    }
    if (table.scheme_type() != format::Scheme::NONE) {
      return Unsupported("multi-axis and custom quantisation are not supported");
    }
    Quantization& quantization = tensor.quantization;
    quantization.axis = table.axis();
    quantization.scales = NNF_TRY(Copy<float>(table.scales()));
    if (quantization.scales.empty()) return {};
    quantization.zero_points = NNF_TRY(Copy<int32_t>(table.zero_points()));
    return {};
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
  std::shared_ptr<Budget> budget_;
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

Result<std::vector<std::string>> NamesOf(std::span<const int32_t> tensors,
                                         const Tables<format::NamedTensor>* named, Budget& budget) {
  NNF_TRY(budget.Spend(tensors.size() + CountOf(named)));
  // A tensor may be listed twice, under two names.
  std::multimap<int64_t, std::string_view> unused;
  for (size_t i = 0; i < CountOf(named); ++i) {
    unused.emplace(named->Get(i)->tensor(), TextOf(named->Get(i)->name()));
  }
  std::vector<std::string> names(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    const auto found = unused.lower_bound(tensors[i]);
    if (found == unused.end() || found->first != tensors[i]) continue;
    NNF_TRY(budget.Spend(found->second.size()));
    names[i] = Printable(found->second);
    unused.erase(found);
  }
  return names;
}

Result<Buffer> Verified(const Buffer& file) {
  // The verifier checks alignment from the start of the file, not in memory.
  const bool aligned = reinterpret_cast<uintptr_t>(file.data()) % alignof(uint64_t) == 0;
  Buffer bytes = aligned ? file : Buffer::Copy(file.bytes());
  flatbuffers::Verifier verifier = VerifierOf(bytes);
  if (!format::VerifyModelBuffer(verifier)) return Damaged();
  return bytes;
}

}  // namespace

Result<std::vector<Signature>> SignaturesOf(const Buffer& file) {
  const Buffer bytes = NNF_TRY(Verified(file));
  const format::Model& model = *format::GetModel(bytes.data());
  Budget budget(bytes.size());
  std::vector<Signature> signatures;
  for (size_t i = 0; i < CountOf(model.signatures()); ++i) {
    const format::Signature& entry = *model.signatures()->Get(i);
    const auto& subgraph = *NNF_TRY(Entry(model.subgraphs(), entry.subgraph(), "subgraph"));
    NNF_TRY(budget.Spend(TextOf(entry.key()).size()));
    Signature& signature = signatures.emplace_back();
    signature.key = TextOf(entry.key());
    signature.inputs = NNF_TRY(NamesOf(SpanOf(subgraph.inputs()), entry.inputs(), budget));
    signature.outputs = NNF_TRY(NamesOf(SpanOf(subgraph.outputs()), entry.outputs(), budget));
    signature.is_default = entry.subgraph() == 0;
  }
  return signatures;
}

Result<SourceSubgraph> OpenSubgraph(const Buffer& file, std::string_view signature) {
  const Buffer bytes = NNF_TRY(Verified(file));
  const format::Model& model = *format::GetModel(bytes.data());
  if (model.version() != kFormatVersion) {
    return Unsupported(".tflite version {} is not supported, only {}", model.version(),
                       kFormatVersion);
  }
  return FileSource::Open(bytes, model, NNF_TRY(SubgraphOf(model, signature)),
                          std::make_shared<Budget>(bytes.size()));
}

}  // namespace nnferry::tflite
