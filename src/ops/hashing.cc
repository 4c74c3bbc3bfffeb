#include "ops/hashing.h"

#include <farmhash.h>

#include <cstring>

#include "ops/operands.h"

namespace nnferry {
namespace {

int64_t RowBytes(const Input& rows) {
  return rows.shape.Product(1, rows.shape.rank()) * rows.type->element_size();
}

uint32_t HashBit(float seed, const Input& rows, const Input& weights, char* key) {
  const int64_t bytes = RowBytes(rows);
  std::memcpy(key, &seed, sizeof(seed));
  double sum = 0;
  for (int64_t row = 0; row < rows.shape[0]; ++row) {
    std::copy_n(rows.as<char>() + row * bytes, bytes, key + sizeof(seed));
    const auto hash = static_cast<int64_t>(util::Fingerprint64(key, sizeof(seed) + bytes));
    sum += static_cast<double>(hash) * (weights.present() ? weights.as<float>()[row] : 1.0);
  }
  return sum > 0 ? 1 : 0;
}

}  // namespace

Status KeyLookup::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3, .outputs = 2}));
  NNF_TRY(CheckPlainTypes(inputs.first(2), {DataType::kInt32, DataType::kInt32}, {}, {}));
  NNF_TRY(CheckCopy("the output", *outputs[0], *inputs[2]));
  return CheckCopy("the list of hits", *outputs[1], {DataType::kUint8});
}

Result<Shapes> KeyLookup::InferShapes(Inputs inputs) const {
  Shape shape = inputs[2].shape;
  NNF_TRY(CheckRank("the table", shape, 1, kMaxRank));
  NNF_TRY(CheckRank("the list of wanted keys", inputs[0].shape, 1));
  NNF_TRY(CheckShape("the list of keys", inputs[1].shape, {shape[0]}));
  shape[0] = inputs[0].shape[0];
  return Shapes{shape, inputs[0].shape};
}

Status KeyLookup::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const std::span keys(inputs[1].as<int32_t>(), inputs[1].shape[0]);
  const int64_t bytes = RowBytes(inputs[2]);
  for (int64_t i = 0; i < inputs[0].shape[0]; ++i) {
    const int32_t wanted = inputs[0].as<int32_t>()[i];
    const auto found = std::lower_bound(keys.begin(), keys.end(), wanted);
    const bool hit = found != keys.end() && *found == wanted;
    auto* row = outputs[0].as<uint8_t>() + i * bytes;
    if (hit) {
      std::copy_n(inputs[2].as<uint8_t>() + (found - keys.begin()) * bytes, bytes, row);
    } else {
      std::fill_n(row, bytes, 0);
    }
    outputs[1].as<uint8_t>()[i] = hit ? 1 : 0;
  }
  return {};
}

Status LshProjection::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2, .optional = 1}));
  if (inputs[2] != nullptr) NNF_TRY(CheckType("the list of weights", *inputs[2], types::kFloat32));
  return CheckPlainTypes(inputs.first(1), {DataType::kFloat32}, outputs, {DataType::kInt32});
}

Result<Shapes> LshProjection::InferShapes(Inputs inputs) const {
  const Shape& seeds = inputs[0].shape;
  if (seeds.rank() != 2 || seeds[1] > 32) {
    return Invalid("the seeds are {}, not [functions, up to 32 bits]", seeds);
  }
  NNF_TRY(CheckRank("the input", inputs[1].shape, 1, kMaxRank));
  if (inputs[2].present()) {
    NNF_TRY(CheckShape("the list of weights", inputs[2].shape, {inputs[1].shape[0]}));
  }
  return Shapes{{packing == Packing::kBits ? seeds.elements() : seeds[0]}};
}

size_t LshProjection::ScratchBytes(Inputs inputs) const {
  return sizeof(float) + RowBytes(inputs[1]);
}

Status LshProjection::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const int64_t bits = packing == Packing::kBits ? 1 : inputs[0].shape[1];
  const auto* seed = inputs[0].as<float>();
  for (uint32_t index = 0; index < outputs[0].shape[0]; ++index) {
    uint32_t word = packing == Packing::kOffsetWords ? index : 0;
    for (int64_t bit = 0; bit < bits; ++bit) {
      word = word << 1 |
             HashBit(*seed++, inputs[1], inputs[2], reinterpret_cast<char*>(scratch.data()));
    }
    outputs[0].as<uint32_t>()[index] = word;
  }
  return {};
}

}  // namespace nnferry
