#include "ops/integer_lstm.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <bit>

#include <atomic>

#include "base/integer_math.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/elements.h"
#include "ops/operands.h"
#include "ops/product.h"
#include "ops/split.h"

namespace nnferry {
namespace {

// The order of the inputs. Each gate's five follow.
enum { kX, kHidden, kCell, kProjection, kProjectionBias, kFirstGate };
enum { kWeights, kRecurrent, kBias, kPeephole, kNormScale, kGateSize };

template <typename T>
std::span<T> GateOf(std::span<T> inputs, int gate) {
  return inputs.subspan(kFirstGate + gate * kGateSize, kGateSize);
}

int16_t Saturate(int64_t value) {
  return static_cast<int16_t>(std::clamp<int64_t>(value, INT16_MIN, INT16_MAX));
}

// A real factor as a 31-bit fraction and a shift, each of which rounds.
class Multiplier {
 public:
  Multiplier(double factor, int shift)
      : fraction_(
            static_cast<int32_t>(std::round(std::min(std::ldexp(factor, 31 - shift), 0x1p31 - 1)))),
        shift_(shift) {}
  explicit Multiplier(double factor)
      : Multiplier(factor, std::ilogb(std::clamp(factor, 0x1p-31, 0x1p29)) + 1) {}

  int32_t operator()(int32_t value) const {
    const auto shifted = static_cast<int32_t>(
        std::clamp<int64_t>(value * (int64_t{1} << std::max(shift_, 0)), INT32_MIN, INT32_MAX));
    return gemmlowp::RoundingDivideByPOT(
        gemmlowp::SaturatingRoundingDoublingHighMul(shifted, fraction_), std::max(-shift_, 0));
  }

 private:
  int32_t fraction_;
  int shift_;
};

template <int kBits = 6>
int16_t Tanh(int16_t x, int integer_bits) {
  if constexpr (kBits > 0) {
    if (integer_bits < kBits) return Tanh<kBits - 1>(x, integer_bits);
  }
  return gemmlowp::tanh(gemmlowp::FixedPoint<int16_t, kBits>::FromRaw(x)).raw();
}

// A function that gives 15 fractional bits. Its values are slow to work out, so each is kept, by
// whichever thread needs it first.
class Curve {
 public:
  template <typename Function>
  int32_t At(int16_t x, const Function& function) {
    std::atomic<int16_t>& kept = values_[static_cast<uint16_t>(x)];
    if (const int16_t value = kept.load(std::memory_order_relaxed); value != 0) return value;
    const int16_t value = function();
    kept.store(value, std::memory_order_relaxed);
    return value;
  }

 private:
  std::array<std::atomic<int16_t>, 1 << 16> values_{};
};

int32_t Logistic(int16_t x) {
  static Curve curve;
  return curve.At(
      x, [=] { return gemmlowp::logistic(gemmlowp::FixedPoint<int16_t, 3>::FromRaw(x)).raw(); });
}

int32_t HyperbolicTangent(int16_t x, int integer_bits) {
  static std::array<Curve, 7> curves;
  return curves[integer_bits].At(x, [=] { return Tanh(x, integer_bits); });
}

int FractionBits(const TensorType& cell) {
  return -static_cast<int>(std::lround(std::log2(cell.scale())));
}

// Leaves 12 fractional bits.
void NormaliseLayer(std::span<int16_t> values, Inputs gate) {
  constexpr int64_t kFine = 1024;
  const int64_t count = std::ssize(values);
  int64_t sum = 0;
  int64_t squares = 0;
  for (const int64_t value : values) {
    sum += value;
    squares += value * value;
  }
  const int64_t mean = sum * kFine / count;
  const uint64_t variance =
      std::max<int64_t>((squares * (kFine * kFine / count) - mean * mean) / (kFine * kFine), 1);
  // The shift is the one that LiteRT's integer square root leaves.
  const Multiplier standardise(1 / std::sqrt(static_cast<double>(variance)),
                               std::min(0, 3 - static_cast<int>(std::bit_width(variance)) / 2));
  const Multiplier rescale(std::ldexp(gate[kNormScale].type->scale(), 12));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t fine = int64_t{standardise(static_cast<int32_t>(kFine * values[i] - mean))} *
                             gate[kNormScale].as<int16_t>()[i] +
                         gate[kBias].as<int32_t>()[i];
    values[i] =
        Saturate(rescale(static_cast<int32_t>((fine + (fine > 0 ? kFine : -kFine) / 2) / kFine)));
  }
}

// Works on one row of the batch at a time. Its vectors hold stored values less their zero points.
class Cell {
 public:
  static size_t ScratchBytes(Inputs inputs) { return kVectors * Room(inputs) * sizeof(int16_t); }

  Cell(const IntegerLstm& op, Inputs inputs, std::span<std::byte> scratch)
      : op_(op), settings_(op.settings), inputs_(inputs), units_(inputs[kCell].shape[1]) {
    auto* const memory = reinterpret_cast<int16_t*>(scratch.data());
    const size_t longest = Room(inputs);
    x_ = {memory, static_cast<size_t>(inputs[kX].shape[1])};
    hidden_ = {memory + longest, static_cast<size_t>(inputs[kHidden].shape[1])};
    weights_ = memory + 2 * longest;
    for (int gate = 0; gate < 4; ++gate) {
      gates_[gate] = {memory + (3 + gate) * longest, static_cast<size_t>(units_)};
    }
    for (const int i : {0, 1})
      products_[i] = reinterpret_cast<int32_t*>(memory + (7 + 2 * i) * longest);
  }

  void Step(int64_t row, Outputs outputs) {
    LoadRow(inputs_[kX], row, x_);
    LoadRow(inputs_[kHidden], row, hidden_);
    const int16_t* before = inputs_[kCell].as<int16_t>() + row * units_;
    int16_t* after = outputs[1].as<int16_t>() + row * units_;
    const bool coupled = !GateOf(inputs_, Lstm::kInput)[kWeights].present();
    for (int gate = coupled ? Lstm::kForget : Lstm::kInput; gate < Lstm::kOutput; ++gate) {
      Sum(gate, before);
    }
    const int bits = FractionBits(*inputs_[kCell].type);
    const Quantizer limits(*inputs_[kCell].type, settings_.cell_clamp);
    for (int64_t i = 0; i < units_; ++i) {
      const int32_t forget = Logistic(gates_[Lstm::kForget][i]);
      const int32_t admit = coupled ? INT16_MAX - forget : Logistic(gates_[Lstm::kInput][i]);
      const int32_t kept = gemmlowp::RoundingDivideByPOT(forget * before[i], 15);
      const int32_t fresh = gemmlowp::RoundingDivideByPOT(
          admit * HyperbolicTangent(gates_[Lstm::kCell][i], 3), 30 - bits);
      after[i] = static_cast<int16_t>(std::clamp(kept + fresh, limits.min, limits.max));
    }
    Sum(Lstm::kOutput, after);
    WriteHidden(after, bits, outputs[0], row);
  }

 private:
  static constexpr size_t kVectors = 11;

  static void LoadRow(const Input& matrix, int64_t row, std::span<int16_t> values) {
    LoadCentered(matrix, {row * std::ssize(values)}, matrix.type->zero_point(), values);
  }

  static size_t Room(Inputs inputs) {
    const int64_t longest =
        std::max({inputs[kX].shape[1], inputs[kHidden].shape[1], inputs[kCell].shape[1]});
    return RoundUp(longest + IntegerLstm::kSlack, kCacheLine);
  }

  void Multiply(const Input& matrix, std::span<const int16_t> vector, int32_t* sums) const {
    if (op_.multiply) return op_.multiply(&matrix - inputs_.data(), vector.data(), sums);
    for (int64_t row = 0; row < matrix.shape[0]; ++row) {
      LoadRow(matrix, row, {weights_, vector.size()});
      sums[row] = static_cast<int32_t>(Dot(weights_, vector.data(), std::ssize(vector)));
    }
  }

  // Leaves the argument of the gate's activation, with 12 fractional bits.
  void Sum(int index, const int16_t* cell) {
    const Inputs gate = GateOf(inputs_, index);
    const bool normalises = gate[kNormScale].present();
    const float unit = normalises ? settings_.sum_scales[index] : 0x1p-12F;
    const auto factor = [&](int weights, int values) {
      return gate[weights].present()
                 ? gate[weights].type->scale() * inputs_[values].type->scale() / unit
                 : 0.0;
    };
    const std::array factors = {factor(kWeights, kX), factor(kRecurrent, kHidden),
                                factor(kPeephole, kCell)};
    const std::array multipliers = {Multiplier(factors[0]), Multiplier(factors[1]),
                                    Multiplier(factors[2])};
    Multiply(gate[kWeights], x_, products_[0]);
    Multiply(gate[kRecurrent], hidden_, products_[1]);
    for (int64_t i = 0; i < units_; ++i) {
      const std::array<int32_t, 3> terms = {
          products_[0][i], products_[1][i],
          gate[kPeephole].present() ? gate[kPeephole].as<int16_t>()[i] * cell[i] : 0};
      int16_t& sum = gates_[index][i];
      if (normalises) {
        sum = 0;
        for (size_t term = 0; term < 3; ++term)
          sum = Saturate(int64_t{sum} + multipliers[term](terms[term]));
      } else {
        double exact = factors[0] * gate[kBias].as<int32_t>()[i];
        for (size_t term = 0; term < 3; ++term) exact += factors[term] * terms[term];
        // Halves go away from zero. This is several times quicker than llround.
        exact = std::clamp<double>(exact, INT16_MIN, INT16_MAX);
        sum = static_cast<int16_t>(exact + std::copysign(0.5, exact));
      }
    }
    if (normalises && units_ > 0) NormaliseLayer(gates_[index], gate);
  }

  void WriteHidden(const int16_t* cell, int bits, const Output& output, int64_t row) {
    const Input& projection = inputs_[kProjection];
    const Quantizer limits(*output.type,
                           projection.present() ? settings_.projection_clamp : Clamp{});
    const bool keeps_bytes = !projection.present() && settings_.keeps_hidden_bytes;
    const float scale =
        projection.present() || keeps_bytes ? settings_.hidden_scale : output.type->scale();
    const int32_t zero_point = keeps_bytes ? settings_.hidden_zero_point : limits.zero_point;
    const Multiplier to_bytes(static_cast<float>(0x1p-30 / scale));
    const std::span<int16_t> shown = gates_[Lstm::kOutput];
    for (int64_t i = 0; i < units_; ++i) {
      shown[i] = Saturate(to_bytes(Logistic(shown[i]) * HyperbolicTangent(cell[i], 15 - bits)));
      if (!projection.present()) continue;
      const int32_t zero = settings_.hidden_zero_point;
      shown[i] = static_cast<int16_t>(std::clamp(shown[i] + zero, INT8_MIN, INT8_MAX) - zero);
    }
    const Multiplier project(
        projection.present() ? projection.type->scale() * scale / output.type->scale() : 1);
    if (projection.present()) Multiply(projection, shown, products_[0]);
    for (int64_t i = 0; i < output.shape[1]; ++i) {
      const Input& bias = inputs_[kProjectionBias];
      const int64_t steps = projection.present()
                                ? project(static_cast<int32_t>(WrappingAdd(
                                      products_[0][i], bias.present() ? bias.as<int32_t>()[i] : 0)))
                                : shown[i];
      output.as<uint8_t>()[row * output.shape[1] + i] =
          static_cast<uint8_t>(std::clamp<int64_t>(steps + zero_point, limits.min, limits.max));
    }
  }

  const IntegerLstm& op_;
  const IntegerLstm::Settings& settings_;
  Inputs inputs_;
  int64_t units_;
  std::span<int16_t> x_;
  std::span<int16_t> hidden_;
  int16_t* weights_;
  std::array<int32_t*, 2> products_;
  std::array<std::span<int16_t>, 4> gates_;
};

Status Unroll(const Emitter& e, const std::shared_ptr<const IntegerLstm>& op) {
  const Shape shape = e.shape(e.inputs[kX]);
  NNF_TRY(CheckSequence(shape));
  NNF_TRY(CheckRank("the hidden state", e.shape(e.inputs[kHidden]), 2));
  std::vector<TensorId> steps =
      e.ApplyToParts(Unpack(0, shape[0]), {e.inputs[kX]}, e.type(e.inputs[kX]));
  std::vector<TensorId> operands = e.inputs;
  for (TensorId& step : steps) {
    const TensorId hidden = e.graph.Add({.type = e.type(operands[kHidden])});
    const TensorId cell = e.graph.Add({.type = e.type(operands[kCell])});
    operands[kX] = step;
    e.AddNode(op, operands, {hidden, cell});
    step = operands[kHidden] = hidden;
    operands[kCell] = cell;
  }
  e.Yield(e.Reshaped(e.Apply(Concat(0), steps, e.output_type()),
                     {shape[0], shape[1], e.shape(e.inputs[kHidden])[1]}));
  e.Yield(operands[kHidden], 1);
  e.Yield(operands[kCell], 2);
  return {};
}

}  // namespace

Recurrence IntegerLstm::Run(const Emitter& e, const Lstm& layer, TensorId sequence, TensorId hidden,
                            TensorId cell) const {
  const std::vector<TensorType> types = {e.type(hidden), e.type(hidden), e.type(cell)};
  std::vector<TensorId> results;
  for (const TensorType& type : types) results.push_back(e.graph.Add({.type = type}));
  const auto expand = [op = std::make_shared<const IntegerLstm>(*this)](Emitter& inner) {
    return Unroll(inner, op);
  };
  e.AddNode(std::make_shared<Composite>(expand, types), Operands(layer, sequence, hidden, cell),
            results);
  return {results[0], results[1], results[2]};
}

std::vector<TensorId> IntegerLstm::Operands(const Lstm& layer, TensorId x, TensorId hidden,
                                            TensorId cell) {
  std::vector<TensorId> ids = {x, hidden, cell, layer.projection, layer.projection_bias};
  for (const Lstm::Gate& gate : layer.gates) {
    ids.insert(ids.end(),
               {gate.weights, gate.recurrent, gate.bias, gate.peephole, gate.norm_scale});
  }
  return ids;
}

bool IntegerLstm::IsMatrix(size_t operand) {
  return operand < kFirstGate ? operand == kProjection
                              : (operand - kFirstGate) % kGateSize <= kRecurrent;
}

Status IntegerLstm::Check(Types inputs, Types outputs) const {
  NNF_TRY(
      CheckArity(inputs, outputs, {.required = 3, .optional = 2 + 4 * kGateSize, .outputs = 2}));
  constexpr uint32_t kByte = types::kQuantizedByte;
  constexpr uint32_t kWord = types::kQuantizedInt16;
  constexpr uint32_t kLayerTypes[] = {kByte, kByte, kWord, kByte, types::kIndex};
  constexpr uint32_t kGateTypes[] = {kByte, kByte, types::kIndex, kWord, kWord};
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) continue;
    const uint32_t accepted =
        i < kFirstGate ? kLayerTypes[i] : kGateTypes[(i - kFirstGate) % kGateSize];
    NNF_TRY(CheckType("an operand", *inputs[i], accepted));
    if (accepted == types::kIndex) NNF_TRY(CheckCopy("a bias", *inputs[i], {DataType::kInt32}));
  }
  if (*outputs[0] != *inputs[kHidden] || *outputs[1] != *inputs[kCell]) {
    return Invalid("the new states do not have the old ones' types and scales");
  }
  const int bits = FractionBits(*inputs[kCell]);
  if (bits < 9 || bits > 15 || std::abs(std::ldexp(inputs[kCell]->scale(), bits) - 1) > 1e-3F) {
    return Invalid("the cell state's scale is {}, not a power of two from 2^-15 to 2^-9",
                   inputs[kCell]->scale());
  }
  for (int gate = 0; gate < 4; ++gate) {
    const Types parts = GateOf(inputs, gate);
    if (parts[kWeights] != nullptr && parts[kNormScale] != nullptr &&
        !(settings.sum_scales[gate] > 0)) {
      return Invalid("the scale of a gate's sum is {}, not positive", settings.sum_scales[gate]);
    }
  }
  if ((inputs[kProjection] != nullptr || settings.keeps_hidden_bytes) &&
      (!(settings.hidden_scale > 0) || std::abs(int64_t{settings.hidden_zero_point}) > 128)) {
    return Invalid("the hidden bytes cannot have the scale {} and the zero point {}",
                   settings.hidden_scale, settings.hidden_zero_point);
  }
  return {};
}

Result<Shapes> IntegerLstm::InferShapes(Inputs inputs) const {
  const Shape& x = inputs[kX].shape;
  const Shape& hidden = inputs[kHidden].shape;
  const Shape& cell = inputs[kCell].shape;
  NNF_TRY(CheckRank("the input", x, 2));
  NNF_TRY(CheckShape("the cell state", cell, {x[0], kAnyLength}));
  NNF_TRY(CheckShape("the hidden state", hidden,
                     {x[0], inputs[kProjection].present() ? kAnyLength : cell[1]}));
  const auto check = [](std::string_view what, const Input& input, const Shape& expected) {
    return input.present() ? CheckShape(what, input.shape, expected) : Status();
  };
  NNF_TRY(check("the projection", inputs[kProjection], {hidden[1], cell[1]}));
  NNF_TRY(check("the projection's bias", inputs[kProjectionBias], {hidden[1]}));
  for (int index = 0; index < 4; ++index) {
    const Inputs gate = GateOf(inputs, index);
    NNF_TRY(check("a gate's matrix of weights", gate[kWeights], {cell[1], x[1]}));
    NNF_TRY(check("a gate's recurrent matrix", gate[kRecurrent], {cell[1], hidden[1]}));
    for (const Input& vector : gate.subspan(kBias))
      NNF_TRY(check("a gate's vector", vector, {cell[1]}));
  }
  return Shapes{hidden, cell};
}

size_t IntegerLstm::ScratchBytes(Inputs inputs) const { return Cell::ScratchBytes(inputs); }

Status IntegerLstm::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  Cell cell(*this, inputs, scratch);
  for (int64_t row = 0; row < inputs[kX].shape[0]; ++row) cell.Step(row, outputs);
  return {};
}

}  // namespace nnferry
