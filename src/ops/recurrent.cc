#include "ops/recurrent.h"

#include "base/function_ref.h"
#include "ops/binary.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/layer_norm.h"
#include "ops/mat_mul.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/slice.h"
#include "ops/split.h"

namespace nnferry {
namespace {

TensorId Dense(const Emitter& e, TensorId x, TensorId weights, TensorId bias, Clamp clamp = {}) {
  return e.Apply(MatMul(false, true, clamp), {x, weights, bias}, {});
}

TensorId Activate(const Emitter& e, const Activation& activation, TensorId x) {
  return e.Map(activation.kind, x, activation.clamp);
}

Status CheckShape(const Emitter& e, std::string_view what, TensorId id, const Shape& expected) {
  return id == kNoTensor ? Status() : CheckShape(what, e.shape(id), expected);
}

// Adds a Composite whose outputs are those of the Recurrence that `expand` returns.
Recurrence DeferRecurrence(const Emitter& e, const std::vector<TensorId>& operands, size_t outputs,
                           std::function<Result<Recurrence>(const Emitter&)> expand) {
  auto yield = [expand = std::move(expand)](Emitter& inner) -> Status {
    const auto [sequence, hidden, cell] = NNF_TRY(expand(inner));
    inner.Yield(sequence, 0);
    inner.Yield(hidden, 1);
    if (cell != kNoTensor) inner.Yield(cell, 2);
    return {};
  };
  std::vector<TensorId> results(outputs);
  for (TensorId& id : results) id = e.graph.Add({});
  e.AddNode(std::make_shared<Composite>(std::move(yield), std::vector<TensorType>(outputs)),
            operands, results);
  return {results[0], results[1], outputs > 2 ? results[2] : kNoTensor};
}

TensorId ZoneOut(const Emitter& e, float share, TensorId before, TensorId after) {
  if (share == 0) return after;
  const TensorId kept = e.Zip(BinaryKind::kMultiply, before, e.Float(share));
  return e.Zip(BinaryKind::kAdd, kept, e.Zip(BinaryKind::kMultiply, after, e.Float(1 - share)));
}

// Input 0 drives the layer: [T, N, any]. Inputs 1 and 2 are the hidden state [N, P] and its
// weights. `step` turns the sum of the drive and the recurrent product into the next hidden state.
Result<Recurrence> Unroll(const Emitter& e, bool backwards, FunctionRef<TensorId(TensorId)> step,
                          float zoneout = 0) {
  const Shape drive = e.shape(e.inputs[0]);
  const Shape recurrent = e.shape(e.inputs[2]);
  NNF_TRY(CheckSequence(drive));
  NNF_TRY(CheckRank("the recurrent weights", recurrent, 2));
  NNF_TRY(CheckShape(e, "the recurrent weights", e.inputs[2], {drive[2], recurrent[1]}));
  NNF_TRY(CheckShape(e, "the hidden state", e.inputs[1], {drive[1], recurrent[1]}));
  std::vector<TensorId> steps = e.ApplyToParts(Unpack(0, drive[0]), {e.inputs[0]}, {});
  TensorId hidden = e.inputs[1];
  for (int64_t i = 0; i < drive[0]; ++i) {
    TensorId& at = steps[backwards ? drive[0] - 1 - i : i];
    at = step(e.Zip(BinaryKind::kAdd, Dense(e, hidden, e.inputs[2], kNoTensor), at));
    hidden = ZoneOut(e, zoneout, hidden, at);
  }
  const TensorId joined = e.Apply(Concat(0), steps, {});
  return Recurrence{e.Reshaped(joined, {drive[0], drive[1], recurrent[1]}), hidden};
}

// Quantised matrices with a scale each, stacked, have a scale for each row.
Quantization RowScales(const Emitter& e, const std::vector<TensorId>& matrices) {
  Quantization rows;
  for (const TensorId id : matrices) {
    const TensorType type = e.type(id);
    rows.scales.insert(rows.scales.end(), e.shape(id)[0], type.scale());
    rows.zero_points.insert(rows.zero_points.end(), e.shape(id)[0], type.zero_point());
  }
  return rows;
}

// The gates' tensors of one kind, one after another. Stacking refuses unequal shapes.
TensorId Stack(const Emitter& e, std::span<const Lstm::Gate> gates, TensorId Lstm::Gate::*member) {
  std::vector<TensorId> parts;
  for (const Lstm::Gate& gate : gates) parts.push_back(gate.*member);
  const bool keeps_bytes = std::ranges::all_of(parts, [&](TensorId id) {
    return e[id].is_constant() && e[id].type.is_quantized_byte() && e.shape(id).rank() == 2 &&
           e.shape(id).elements() > 0;
  });
  const Quantization rows = keeps_bytes ? RowScales(e, parts) : Quantization();
  const TensorType type = keeps_bytes ? e.type(parts[0]) : TensorType();
  for (TensorId& id : parts) {
    id = e.Apply(ExpandDims(), {keeps_bytes ? id : e.Converted(id), e.Ints({0})}, type);
  }
  const TensorId stack = e.Apply(Concat(0), parts, type);
  return member == &Lstm::Gate::bias
             ? e.Reshaped(stack, {-1})
             : e.Apply(Flatten(), {stack, parts[0]}, {type.data_type, rows});
}

// The tensors that an LSTM's steps read, after the drive, the hidden state and its weights.
std::vector<TensorId*> StepOperands(Lstm& lstm, TensorId& cell) {
  std::vector<TensorId*> operands = {&cell, &lstm.projection, &lstm.projection_bias};
  for (Lstm::Gate& gate : lstm.gates) {
    operands.insert(operands.end(), {&gate.bias, &gate.peephole, &gate.norm_scale});
  }
  return operands;
}

TensorId LstmStep(const Emitter& e, const Lstm& lstm, TensorId sums, TensorId& cell) {
  using Kind = BinaryKind;
  constexpr float kNormEpsilon = 1e-8F;
  const int first = lstm.gates[Lstm::kInput].weights == kNoTensor ? 1 : 0;
  const std::vector<TensorId> parts = e.ApplyToParts(Split(4 - first), {sums, e.Ints({1})}, {});
  const auto open = [&](int index, const Activation& activation = {UnaryKind::kLogistic}) {
    const Lstm::Gate& gate = lstm.gates[index];
    TensorId x = parts[index - first];
    if (gate.peephole != kNoTensor) {
      x = e.Zip(Kind::kAdd, x, e.Zip(Kind::kMultiply, cell, gate.peephole));
    }
    if (gate.norm_scale != kNoTensor) {
      x = e.Apply(LayerNorm(kNormEpsilon), {x, gate.norm_scale, gate.bias}, {});
    }
    return Activate(e, activation, x);
  };
  const TensorId forget = open(Lstm::kForget);
  const TensorId admit =
      first == 0 ? open(Lstm::kInput) : e.Zip(Kind::kSubtract, e.Float(1), forget);
  const TensorId fresh = e.Zip(Kind::kMultiply, admit, open(Lstm::kCell, lstm.activation));
  cell = e.Apply(Binary(Kind::kAdd, lstm.cell_clamp), {e.Zip(Kind::kMultiply, forget, cell), fresh},
                 {});
  const TensorId shown = open(Lstm::kOutput);
  const TensorId hidden = e.Zip(Kind::kMultiply, shown, Activate(e, lstm.activation, cell));
  if (lstm.projection == kNoTensor) return hidden;
  return Dense(e, hidden, lstm.projection, lstm.projection_bias, lstm.projection_clamp);
}

Result<Recurrence> ExpandLstm(const Emitter& e, Lstm lstm) {
  TensorId cell = kNoTensor;
  size_t index = 3;
  for (TensorId* operand : StepOperands(lstm, cell)) *operand = e.inputs[index++];

  const Shape drive = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the sequence", drive, 3));
  const int64_t units = drive[2] / (lstm.gates[Lstm::kInput].weights == kNoTensor ? 3 : 4);
  NNF_TRY(CheckShape(e, "the cell state", cell, {drive[1], units}));
  for (const Lstm::Gate& gate : lstm.gates) {
    NNF_TRY(CheckShape(e, "a peephole", gate.peephole, {units}));
  }
  const auto step = [&](TensorId sums) {
    const TensorId before = cell;
    const TensorId hidden = LstmStep(e, lstm, sums, cell);
    cell = ZoneOut(e, lstm.cell_zoneout, before, cell);
    return hidden;
  };
  Recurrence result = NNF_TRY(Unroll(e, lstm.backwards, step, lstm.hidden_zoneout));
  result.cell = cell;
  return result;
}

// Input 0 holds this step's features [N, F]; then come the state, the time weights and the bias.
Result<Recurrence> ExpandSvdf(const Emitter& e, int64_t rank, const Activation& activation) {
  const Shape features = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the input", features, 2));
  NNF_TRY(CheckRank("the time weights", e.shape(e.inputs[2]), 2));
  const int64_t batch = features[0];
  const int64_t filters = features[1];
  const int64_t memory = e.shape(e.inputs[2])[1];
  if (rank < 1 || filters % rank != 0)
    return Invalid("{} filters cannot have rank {}", filters, rank);
  NNF_TRY(CheckShape(e, "the time weights", e.inputs[2], {filters, memory}));
  NNF_TRY(CheckShape(e, "the state", e.inputs[1], {batch, filters * memory}));
  NNF_TRY(CheckShape(e, "the bias", e.inputs[3], {filters / rank}));

  const auto steps = [&](TensorId history, int32_t first) {
    return e.Apply(Slice(), {history, e.Ints({0, 0, first}), e.Dims({-1, -1, memory - 1})}, {});
  };
  const TensorId past = steps(e.Reshaped(e.inputs[1], {batch, filters, memory}), 0);
  const TensorId history =
      e.Apply(Concat(2), {past, e.Reshaped(e.inputs[0], {batch, filters, 1})}, {});
  const TensorId weighted = e.Reshaped(e.Zip(BinaryKind::kMultiply, history, e.inputs[2]),
                                       {batch, filters / rank, rank * memory});
  TensorId sums = e.Apply(Reduce(Reduce::Kind::kSum, false), {weighted, e.Ints({2})}, {});
  if (e.inputs[3] != kNoTensor) sums = e.Zip(BinaryKind::kAdd, sums, e.inputs[3]);
  const TensorId amounts = e.Reshaped(e.Ints({0, 0, 0, 0, 0, 1}), {3, 2});
  const TensorId shifted = e.Apply(Pad(), {steps(history, 1), amounts, kNoTensor}, {});
  return Recurrence{Activate(e, activation, sums), e.Reshaped(shifted, {batch, filters * memory})};
}

}  // namespace

Status CheckSequence(const Shape& shape) {
  NNF_TRY(CheckRank("the sequence", shape, 3));
  if (shape[0] >= 1 && shape[0] <= kMaxTimeSteps) return {};
  return Unsupported("the sequence has {} steps, not 1 to {}", shape[0], kMaxTimeSteps);
}

Recurrence Rnn::Run(const Emitter& e, TensorId sequence, TensorId hidden) const {
  const auto expand = [rnn = *this](const Emitter& inner) {
    return Unroll(inner, rnn.backwards,
                  [&](TensorId sums) { return Activate(inner, rnn.activation, sums); });
  };
  return DeferRecurrence(e, {Dense(e, sequence, weights, bias), hidden, recurrent}, 2, expand);
}

Status Lstm::Check() const {
  const auto has = [](TensorId id) { return id != kNoTensor; };
  const bool coupled = !has(gates[kInput].weights);
  for (const int index : {kInput, kForget, kCell, kOutput}) {
    const Gate& gate = gates[index];
    const bool exists = index != kInput || !coupled;
    if (has(gate.weights) != exists || has(gate.recurrent) != exists || has(gate.bias) != exists) {
      return Invalid(
          "a gate needs its weights, recurrent weights and bias; only the input gate "
          "may have none");
    }
    if (!exists) continue;
    if (index != kCell && has(gate.peephole) != has(gates[kOutput].peephole)) {
      return Invalid("only some of the gates have peephole weights");
    }
    if (has(gate.norm_scale) != has(gates[kOutput].norm_scale)) {
      return Invalid("only some of the gates have layer normalisation weights");
    }
  }
  if (has(projection_bias) && !has(projection)) {
    return Invalid("there is a projection bias, but no projection");
  }
  return {};
}

Result<Recurrence> Lstm::Run(const Emitter& e, TensorId sequence, TensorId hidden,
                             TensorId cell) const {
  NNF_TRY(Check());
  const auto used = std::span(gates).subspan(gates[kInput].weights == kNoTensor ? 1 : 0);
  const TensorId bias =
      gates[kOutput].norm_scale == kNoTensor ? Stack(e, used, &Gate::bias) : kNoTensor;
  std::vector<TensorId> operands = {Dense(e, sequence, Stack(e, used, &Gate::weights), bias),
                                    hidden, Stack(e, used, &Gate::recurrent)};
  Lstm lstm = *this;
  for (const TensorId* operand : StepOperands(lstm, cell)) operands.push_back(*operand);
  return DeferRecurrence(e, operands, 3,
                         [lstm](const Emitter& inner) { return ExpandLstm(inner, lstm); });
}

Recurrence Svdf::Run(const Emitter& e, TensorId x, TensorId state) const {
  const auto expand = [svdf = *this](const Emitter& inner) {
    return ExpandSvdf(inner, svdf.rank, svdf.activation);
  };
  return DeferRecurrence(e, {Dense(e, x, feature_weights, kNoTensor), state, time_weights, bias}, 2,
                         expand);
}

}  // namespace nnferry
