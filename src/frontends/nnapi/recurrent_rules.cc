#include "frontends/nnapi/rules.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/integer_lstm.h"
#include "ops/rearrange.h"
#include "ops/recurrent.h"
#include "ops/sequence.h"
#include "ops/slice.h"

namespace nnferry::nnapi {
namespace {

using Gate = Lstm::Gate;

Result<Activation> ReadActivation(Builder& b) {
  constexpr int32_t kTanh = 4;
  constexpr int32_t kSigmoid = 6;
  const int32_t code = b.Int();
  if (code >= 0 && code < std::ssize(kFusedClamps)) return Activation{.clamp = kFusedClamps[code]};
  if (code == kTanh || code == kSigmoid)
    return Activation{code == kTanh ? UnaryKind::kTanh : UnaryKind::kLogistic};
  return Invalid("{} is not an activation", code);
}

Result<Clamp> ReadClip(Builder& b) {
  const float limit = b.Real();
  if (!(limit >= 0)) return Invalid("a clipping threshold is {}, but cannot be negative", limit);
  return limit == 0 ? Clamp{} : Clamp{-limit, limit};
}

// States at the end of the list need not have outputs.
Status YieldAll(const Builder& b, const std::vector<TensorId>& results) {
  for (size_t i = 0; i < b.outputs.size(); ++i) b.Yield(results[i], i);
  return {};
}

Status YieldBoth(const Builder& b, const std::array<Recurrence, 2>& runs, bool merge,
                 bool time_major) {
  std::vector<TensorId> results = OutputsOfBoth(b, runs, merge, time_major);
  const size_t sequences = results.size();
  for (const Recurrence& run : runs) {
    results.push_back(run.hidden);
    if (run.cell != kNoTensor) results.push_back(run.cell);
  }
  if (b.outputs.size() != sequences && b.outputs.size() != results.size()) {
    return Invalid("it has {} outputs, not {} or {}", b.outputs.size(), sequences, results.size());
  }
  return YieldAll(b, results);
}

Rnn ReadRnn(Builder& b) { return {b.Tensor(), b.Tensor(), b.Tensor()}; }

template <bool kSequence>
Status LowerRnn(Builder& b) {
  const TensorId x = b.Tensor();
  Rnn rnn = ReadRnn(b);
  const TensorId hidden = b.Tensor();
  rnn.activation = NNF_TRY(ReadActivation(b));
  if (!kSequence) {
    const TensorId state = rnn.Run(b, AsSequence(b, x), hidden).hidden;
    return YieldAll(b, {state, state});
  }
  const int32_t time_major = b.Int();
  if (time_major != 0 && time_major != 1) return Invalid("timeMajor is {}, not 0 or 1", time_major);
  const Recurrence run = rnn.Run(b, Reorder(b, x, time_major == 1), hidden);
  return YieldAll(b, {Reorder(b, run.outputs, time_major == 1), run.hidden});
}

Status LowerBidirectionalRnn(Builder& b) {
  const TensorId x = b.Tensor();
  std::array<Rnn, 2> layers;
  std::array<TensorId, 2> states{};
  for (const int side : {0, 1}) {
    layers[side] = ReadRnn(b);
    states[side] = b.Tensor();
  }
  const TensorId auxiliary = b.Tensor();
  const bool linked = b.inputs[b.next] != kNoTensor;
  for (Rnn& layer : layers) NNF_TRY(Extend(b, layer.weights, b.Tensor(), linked));
  layers[0].activation = layers[1].activation = NNF_TRY(ReadActivation(b));
  layers[1].backwards = true;
  const bool time_major = b.Bool();
  const auto sequences = NNF_TRY(LinkInputs(b, x, auxiliary, linked, time_major));
  return YieldBoth(
      b, {layers[0].Run(b, sequences[0], states[0]), layers[1].Run(b, sequences[1], states[1])},
      b.Bool(), time_major);
}

void ReadGates(Builder& b, Lstm& lstm, TensorId Gate::*member) {
  for (const int gate : {Lstm::kInput, Lstm::kForget, Lstm::kCell, Lstm::kOutput}) {
    if (gate != Lstm::kCell || member != &Gate::peephole) lstm.gates[gate].*member = b.Tensor();
  }
}

Lstm ReadLstm(Builder& b) {
  Lstm lstm;
  for (const auto member : {&Gate::weights, &Gate::recurrent, &Gate::peephole, &Gate::bias}) {
    ReadGates(b, lstm, member);
  }
  lstm.projection = b.Tensor();
  lstm.projection_bias = b.Tensor();
  return lstm;
}

Status ReadSettings(Builder& b, std::span<Lstm> layers) {
  const Activation activation = NNF_TRY(ReadActivation(b));
  const Clamp cell = NNF_TRY(ReadClip(b));
  const Clamp projection = NNF_TRY(ReadClip(b));
  for (Lstm& layer : layers) {
    layer.activation = activation;
    layer.cell_clamp = cell;
    layer.projection_clamp = projection;
  }
  return {};
}

template <bool kSequence>
Status LowerLstm(Builder& b) {
  const TensorId x = b.Tensor();
  Lstm lstm = ReadLstm(b);
  const TensorId hidden = b.Tensor();
  const TensorId cell = b.Tensor();
  NNF_TRY(ReadSettings(b, {&lstm, 1}));
  const bool time_major = kSequence && b.Bool();
  ReadGates(b, lstm, &Gate::norm_scale);
  const TensorId sequence = kSequence ? Reorder(b, x, time_major) : AsSequence(b, x);
  const Recurrence run = NNF_TRY(lstm.Run(b, sequence, hidden, cell));
  if (kSequence) return YieldAll(b, {Reorder(b, run.outputs, time_major), run.hidden, run.cell});
  // Only the shape of the scratch output is defined: that of the cell state, once for each gate.
  const int32_t gates = lstm.gates[Lstm::kInput].weights == kNoTensor ? 3 : 4;
  return YieldAll(b, {Tile(b, run.cell, b.Ints({1, gates})), run.hidden, run.cell, run.hidden});
}

Status LowerBidirectionalLstm(Builder& b) {
  const TensorId x = b.Tensor();
  std::array layers = {ReadLstm(b), ReadLstm(b)};
  const std::array states = {b.Tensor(), b.Tensor(), b.Tensor(), b.Tensor()};
  const TensorId auxiliary = b.Tensor();
  const bool linked = b.inputs[b.next + Lstm::kForget] != kNoTensor;
  for (Lstm& layer : layers) {
    for (Gate& gate : layer.gates) NNF_TRY(Extend(b, gate.weights, b.Tensor(), linked));
  }
  NNF_TRY(ReadSettings(b, layers));
  const bool merge = b.Bool();
  const bool time_major = b.Bool();
  for (Lstm& layer : layers) ReadGates(b, layer, &Gate::norm_scale);
  layers[1].backwards = true;
  const auto sequences = NNF_TRY(LinkInputs(b, x, auxiliary, linked, time_major));
  const Recurrence forward = NNF_TRY(layers[0].Run(b, sequences[0], states[0], states[1]));
  const Recurrence backward = NNF_TRY(layers[1].Run(b, sequences[1], states[2], states[3]));
  return YieldBoth(b, {forward, backward}, merge, time_major);
}

Status LowerSvdf(Builder& b) {
  const TensorId x = b.Tensor();
  Svdf svdf{b.Tensor(), b.Tensor(), b.Tensor()};
  const TensorId state = b.Tensor();
  svdf.rank = b.Int();
  svdf.activation = NNF_TRY(ReadActivation(b));
  const Recurrence run = svdf.Run(b, x, state);
  return YieldAll(b, {run.hidden, run.outputs});
}

Status LowerQuantizedLstm(Builder& b) {
  const TensorId x = b.Tensor();
  Lstm lstm = ReadLstm(b);
  const TensorId hidden = b.Tensor();
  const TensorId cell = b.Tensor();
  ReadGates(b, lstm, &Gate::norm_scale);
  NNF_TRY(lstm.Check());
  IntegerLstm::Settings settings;
  settings.cell_clamp = NNF_TRY(ReadClip(b));
  settings.projection_clamp = NNF_TRY(ReadClip(b));
  for (float& scale : settings.sum_scales) scale = b.Real();
  settings.hidden_zero_point = b.Int();
  settings.hidden_scale = b.Real();
  b.AddNode(std::make_shared<IntegerLstm>(settings), IntegerLstm::Operands(lstm, x, hidden, cell),
            {b.outputs[0], b.outputs[1]});
  b.Yield(b.outputs[0], 2);
  return {};
}

// Android multiplies each row of [recurrent weights, weights] by [input, hidden state], whatever
// the names say. Its test vectors and LiteRT's delegate depend on that.
void SwapColumns(const Builder& b, Gate& gate) {
  const TensorType type = b.type(gate.weights);
  const std::vector operands = {b.Apply(Concat(1), {gate.recurrent, gate.weights}, type),
                                gate.weights};
  const auto columns = [&](bool first) {
    return Defer(b, operands, type, [=](Emitter& e) {
      const int64_t inputs = e.shape(e.inputs[1])[1];
      return e.Apply(
          Slice(),
          {e.inputs[0], e.Dims({0, first ? 0 : inputs}), e.Dims({-1, first ? inputs : -1})}, type);
    });
  };
  gate.weights = columns(true);
  gate.recurrent = columns(false);
}

Status LowerQuantized16BitLstm(Builder& b) {
  const TensorId x = b.Tensor();
  Lstm lstm;
  for (const auto member : {&Gate::weights, &Gate::recurrent, &Gate::bias})
    ReadGates(b, lstm, member);
  NNF_TRY(CheckSameScale(b.input_types.subspan(1, 8), b.declared(1)));
  NNF_TRY(CheckSameScale(b.input_types.last(1), b.declared(0)));
  for (Gate& gate : lstm.gates) SwapColumns(b, gate);
  const TensorId cell = b.Tensor();
  b.AddNode(std::make_shared<IntegerLstm>(IntegerLstm::Settings{}),
            IntegerLstm::Operands(lstm, x, b.Tensor(), cell), {b.outputs[1], b.outputs[0]});
  return {};
}

// An LSTM's weights, recurrent weights, peepholes, biases and projection; and its layer norms.
#define NNFERRY_LSTM " T?TTT T?TTT T?T?T? T?TTT T?T? "
#define NNFERRY_GATES " T?T?T?T? "
#define NNFERRY_TWO_LSTMS                                             \
  "T" NNFERRY_LSTM NNFERRY_LSTM "TTTT T?" NNFERRY_GATES NNFERRY_GATES \
  "IFF BB" NNFERRY_GATES NNFERRY_GATES

constexpr Rule kRules[] = {
    {NNFERRY_OPERATION(RNN), {"T TTTT I? > TT", kFloats}, LowerRnn<false>},
    {NNFERRY_OPERATION(UNIDIRECTIONAL_SEQUENCE_RNN),
     {"T TTTT I I > T; T", kFloats},
     LowerRnn<true>},
    {NNFERRY_OPERATION(BIDIRECTIONAL_SEQUENCE_RNN),
     {"T TTTT TTTT T?T?T? I BB > T; T; T; T", kFloats},
     LowerBidirectionalRnn},
    {NNFERRY_OPERATION(LSTM),
     {"T" NNFERRY_LSTM "TT IFF;" NNFERRY_GATES "> TTTT", kFloats},
     LowerLstm<false>},
    {NNFERRY_OPERATION(UNIDIRECTIONAL_SEQUENCE_LSTM),
     {"T" NNFERRY_LSTM "TT IFF B" NNFERRY_GATES "> T; TT", kFloats},
     LowerLstm<true>},
    {NNFERRY_OPERATION(BIDIRECTIONAL_SEQUENCE_LSTM),
     {NNFERRY_TWO_LSTMS "> T; T; TTT; T", kFloats},
     LowerBidirectionalLstm},
    {NNFERRY_OPERATION(SVDF), {"T TTT? T I I? > TT", kFloats}, LowerSvdf},
    {NNFERRY_OPERATION(QUANTIZED_LSTM),
     {"T y?yyy y?yyy h?h?h? i?iii y?i? T h h?h?h?h? F?F? FFFF I F > T h T", kSigned},
     LowerQuantizedLstm},
    {NNFERRY_OPERATION(QUANTIZED_16BIT_LSTM),
     {"T TTTT TTTT iiii h T > h T", kUnsigned},
     LowerQuantized16BitLstm},
};

}  // namespace

std::span<const Rule> RecurrentRules() { return kRules; }

}  // namespace nnferry::nnapi
