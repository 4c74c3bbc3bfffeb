#include "ops/random.h"

#include <Random123/philox.h>

#include <bit>
#include <numbers>

#include "ops/operands.h"

namespace nnferry {
namespace {

using Philox = r123::Philox4x32;

uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t High(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

float Uniform(uint32_t bits) { return static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F; }

// Box and Muller's transform, in place.
void MakeNormal(uint32_t& first, uint32_t& second) {
  const float radius = std::sqrt(-2 * std::log(std::max(Uniform(first), 1e-7F)));
  const auto angle = static_cast<float>(2 * std::numbers::pi * Uniform(second));
  first = std::bit_cast<uint32_t>(radius * std::sin(angle));
  second = std::bit_cast<uint32_t>(radius * std::cos(angle));
}

}  // namespace

Status Random::Check(Types inputs, Types outputs) const {
  const DataType result = kind == Kind::kBits ? DataType::kInt32 : DataType::kFloat32;
  return CheckPlainTypes(inputs, {DataType::kInt32, DataType::kInt64}, outputs,
                         {result, DataType::kInt64});
}

Result<Shapes> Random::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckElements("the place in the stream", inputs[1].shape, 1));
  return Shapes{NNF_TRY(ReadIndices("the shape", inputs[0], inputs[0].shape.elements())),
                inputs[1].shape};
}

Status Random::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  uint64_t place = *inputs[1].as<uint64_t>();
  const int64_t count = outputs[0].shape.elements();
  for (int64_t first = 0; first < count; first += 4, ++place) {
    Philox::ctr_type words =
        Philox()({{Low(place), High(place), Low(stream), High(stream)}}, {{Low(key), High(key)}});
    if (kind == Kind::kUniform) {
      for (uint32_t& word : words) word = std::bit_cast<uint32_t>(Uniform(word));
    } else if (kind == Kind::kNormal) {
      MakeNormal(words[0], words[1]);
      MakeNormal(words[2], words[3]);
    }
    std::memcpy(outputs[0].as<uint32_t>() + first, words.data(),
                std::min<int64_t>(4, count - first) * sizeof(uint32_t));
  }
  *outputs[1].as<uint64_t>() = place;
  return {};
}

}  // namespace nnferry
