// LSTM, in ONNX's layout: the gates are in the order input, output, forget, cell.

#include "ops/recurrent.h"
#include "frontends/primitives/rules.h"
#include "ops/concat.h"
#include "ops/operands.h"
#include "ops/slice.h"

namespace nnferry::primitives {
namespace {

constexpr int kGateOrder[] = {Lstm::kInput, Lstm::kOutput, Lstm::kForget, Lstm::kCell};
constexpr int64_t kGates = std::size(kGateOrder);

// The `index`-th of the `count` equal parts of an input, in the given shape.
TensorId PartOf(const Builder& b, size_t input, int64_t count, int64_t index, const Shape& shape) {
  const TensorId parts = b.Reshaped(b.Real(b.inputs[input]), {count, -1});
  return b.Reshaped(b.Apply(Slice(), {parts, b.Dims({index, 0}), b.Dims({1, -1})}, {}), shape);
}

// `cell` counts the directions of all layers, of which there are `cells`.
Result<Recurrence> RunCell(const Builder& b, TensorId sequence, int64_t cell, int64_t cells,
                           bool backwards) {
  const int64_t units = b.input_shape(2).back();
  Lstm lstm;
  lstm.backwards = backwards;
  lstm.cell_zoneout = b.given.Float(Role::kZoneoutCell);
  lstm.hidden_zoneout = b.given.Float(Role::kZoneoutHidden);
  for (int64_t gate = 0; gate < kGates; ++gate) {
    const auto bias = [&](int64_t half) {
      return PartOf(b, 3, cells * 2 * kGates, (cell * 2 + half) * kGates + gate, {units});
    };
    lstm.gates[kGateOrder[gate]] = {
        .weights = PartOf(b, 1, cells * kGates, cell * kGates + gate, {units, -1}),
        .recurrent = PartOf(b, 2, cells * kGates, cell * kGates + gate, {units, units}),
        .bias = b.Zip(BinaryKind::kAdd, bias(0), bias(1))};
  }
  const Shape state{b.input_shape(0)[1], units};
  return lstm.Run(b, sequence, PartOf(b, 4, cells, cell, state), PartOf(b, 5, cells, cell, state));
}

Status LowerLstm(const Builder& b) {
  if (b.given.Int(Role::kProjectionSize) != 0) {
    return Unsupported("a projection is not supported: there is no input for its weights");
  }
  NNF_TRY(CheckRank("the input", b.input_shape(0), 3));
  NNF_TRY(CheckRank("the recurrent filter", b.input_shape(2), 2, 3));
  const bool both_ways = b.given.Flag(Role::kBidirectional) || b.given.Int(Role::kDirections) == 2;
  const int64_t directions = both_ways ? 2 : 1;
  const int64_t layers = std::max<int64_t>(b.given.Int(Role::kLayers), 1);
  const int64_t held = b.input_shape(2).rank() == 3 ? b.input_shape(2)[0] : 1;
  if (held % directions != 0 || held / directions != layers) {
    return Invalid("the filter {} is not for {} layers of {} directions", b.input_shape(2), layers,
                   directions);
  }

  TensorId sequence = b.Real(b.inputs[0]);
  std::vector<TensorId> hidden;
  std::vector<TensorId> cells;
  for (int64_t layer = 0; layer < layers; ++layer) {
    std::vector<TensorId> outputs;
    for (int64_t direction = 0; direction < directions; ++direction) {
      const Recurrence run =
          NNF_TRY(RunCell(b, sequence, layer * directions + direction, held, direction == 1));
      outputs.push_back(run.outputs);
      hidden.push_back(run.hidden);
      cells.push_back(run.cell);
    }
    sequence = b.Apply(Concat(2), outputs, {});
  }
  const Shape states{held, b.input_shape(0)[1], b.input_shape(2).back()};
  NNF_TRY(b.Give(sequence, 0));
  NNF_TRY(b.Give(b.Reshaped(b.Apply(Concat(0), hidden, {}), states), 1));
  return b.Give(b.Reshaped(b.Apply(Concat(0), cells, {}), states), 2);
}

}  // namespace

std::span<const Rule> RecurrentRules() {
  static constexpr Rule kRules[] = {{OH_NN_OPS_LSTM, &WithShapes<LowerLstm>}};
  return kRules;
}

}  // namespace nnferry::primitives
