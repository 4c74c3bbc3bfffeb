#include "frontends/mindspore/attributes.h"

#include "frontends/files/flat_buffer.h"

namespace nnferry::mindspore {
namespace {

// Nodes may share a table, so without a limit a small file could hold very many long lists.
constexpr size_t kMaxListLength = 4096;

class FieldReader {
 public:
  FieldReader(const Buffer& file, const format::Attributes* table)
      : verifier_(VerifierOf(file)), table_(reinterpret_cast<const flatbuffers::Table*>(table)) {}

  Status Read(const Field& field, nnrt::Parameters& parameters) {
    offset_ = flatbuffers::FieldIndexToOffset(index_++);
    if (field.type == Field::kFloat) {
      parameters.SetFloats(field.role, {NNF_TRY(Scalar<float>(field.fallback))});
    } else if (field.type == Field::kFloats) {
      parameters.SetFloats(field.role, NNF_TRY(List<float>()));
    } else if (field.type != Field::kSkipped) {
      parameters.Set(field.role, NNF_TRY(Integers(field)));
    }
    return {};
  }

 private:
  using Ints = std::vector<int64_t>;

  Result<Ints> Integers(const Field& field) {
    switch (field.type) {
      case Field::kByte:
        return Ints{NNF_TRY(Scalar<int8_t>(static_cast<int8_t>(field.fallback)))};
      case Field::kLong:
        return Ints{NNF_TRY(Scalar<int64_t>(static_cast<int64_t>(field.fallback)))};
      case Field::kRows:
        return Rows();
      case Field::kActivation:
        return Activation();
      case Field::kPadMode:
        return PadMode();
      case Field::kBlockOrder:
        return Ints{std::ranges::equal(NNF_TRY(List<char>()), std::string_view("CRD")) ? 1 : 0};
      default:
        return List<int64_t>();
    }
  }

  Result<Ints> Activation() {
    const int code = NNF_TRY(Scalar<uint8_t>(0));
    if (code == 0) return Ints{OH_NN_FUSED_NONE};
    if (code == 1) return Ints{OH_NN_FUSED_RELU};
    if (code == 3) return Ints{OH_NN_FUSED_RELU6};
    return Unsupported("fused activation {} is not supported", code);
  }

  // No mode means that the padding is listed.
  Result<Ints> PadMode() {
    const int code = NNF_TRY(Scalar<uint8_t>(0));
    if (code > 2) return Invalid("{} is not a pad mode", code);
    if (code == 0) return Ints{};
    return Ints{code == 1 ? nnrt::kPadSame : nnrt::kPadValid};
  }

  template <typename T>
  Result<T> Scalar(T fallback) {
    if (table_ == nullptr) return fallback;
    if (!table_->VerifyField<T>(verifier_, offset_, sizeof(T))) return Damaged();
    return table_->GetField<T>(offset_, fallback);
  }

  template <typename T>
  Result<const T*> Pointer() {
    if (table_ == nullptr) return nullptr;
    if (!table_->VerifyOffset(verifier_, offset_)) return Damaged();
    return table_->GetPointer<const T*>(offset_);
  }

  static Status CheckLength(size_t length) {
    if (length <= kMaxListLength) return {};
    return Unsupported("a list of {} values is above the limit of {}", length, kMaxListLength);
  }

  template <typename T>
  Result<std::vector<T>> List() {
    const auto* list = NNF_TRY(Pointer<flatbuffers::Vector<T>>());
    if (!verifier_.VerifyVector(list)) return Damaged();
    NNF_TRY(CheckLength(CountOf(list)));
    return ListOf(list);
  }

  Result<Ints> Rows() {
    const auto* rows = NNF_TRY(Pointer<format::Rows>());
    if (!verifier_.VerifyTable(rows)) return Damaged();
    Ints values;
    for (size_t i = 0; rows != nullptr && i < CountOf(rows->rows()); ++i) {
      const Ints row = ListOf(rows->rows()->Get(i)->values());
      NNF_TRY(CheckLength(i + values.size() + row.size()));
      values.insert(values.end(), row.begin(), row.end());
    }
    return values;
  }

  flatbuffers::Verifier verifier_;
  const flatbuffers::Table* table_;
  int index_ = 0;
  flatbuffers::voffset_t offset_ = 0;
};

}  // namespace

Failure Damaged() { return Invalid("the .ms file is truncated or damaged"); }

Result<nnrt::Parameters> ReadAttributes(const Buffer& file, const format::Attributes* table,
                                        std::span<const Field> fields) {
  FieldReader reader(file, table);
  nnrt::Parameters parameters;
  for (const Field& field : fields) NNF_TRY(reader.Read(field, parameters));
  return parameters;
}

}  // namespace nnferry::mindspore
