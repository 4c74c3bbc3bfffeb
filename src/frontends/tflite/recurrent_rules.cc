#include "frontends/tflite/rules.h"
#include "ops/indexing.h"
#include "ops/integer_lstm.h"
#include "ops/reshape.h"
#include "ops/sequence.h"
#include "ops/shape_of.h"

namespace nnferry::tflite {
namespace {

using Gate = Lstm::Gate;

// The places of operands, in LiteRT's lists.
constexpr size_t kLstmSize = 17;  // From the input gate's weights to the projection's bias.
constexpr size_t kLstmStates = 1 + kLstmSize;
constexpr size_t kLstmNorms = kLstmStates + 2;
constexpr size_t kTwoLstmStates = 1 + 2 * kLstmSize;
constexpr size_t kTwoLstmAuxiliary = kTwoLstmStates + 4;
constexpr size_t kTwoRnnAuxiliary = 9;

Result<Activation> ReadLayerActivation(OptionReader& options) {
  constexpr int32_t kTanh = 4;
  const int32_t code = NNF_TRY(options.Enum());
  if (code == kTanh) return Activation{UnaryKind::kTanh};
  return Activation{.clamp = NNF_TRY(FusedClamp(code))};
}

// The state at this place as [N, width], where the width is an axis of a matrix. LiteRT takes any
// shape with that many elements.
Result<TensorId> StateAt(Builder& b, size_t place, TensorId matrix, int axis) {
  const TensorId state = b.inputs[place];
  if (state == kNoTensor) return Invalid("input {} is missing", place);
  const TensorId rows = axis == 0 ? b.Transposed(matrix, {1, 0}) : matrix;
  return b.Apply(Flatten(), {state, rows}, b.type(state));
}

void UpdateState(Builder& b, size_t place, TensorId value) {
  const TensorId before = b.inputs[place];
  const TensorId dims = b.Apply(ShapeOf(), {before}, {DataType::kInt32});
  b.lowering.Update(b.source.inputs[place], b.Apply(Reshape(), {value, dims}, b.type(before)));
}

// Its operands are the weights, the recurrent weights, the bias and the state.
Result<Recurrence> RunRnn(Builder& b, Rnn rnn, size_t first, TensorId sequence) {
  rnn.recurrent = HybridWeights(b, b.inputs[first + 1]);
  rnn.bias = b.inputs[first + 2];
  const Recurrence run = rnn.Run(b, sequence, NNF_TRY(StateAt(b, first + 3, rnn.recurrent, 1)));
  UpdateState(b, first + 3, run.hidden);
  return run;
}

template <bool kSequence>
Status LowerRnn(Builder& b) {
  const bool time_major = kSequence && NNF_TRY(b.options.Bool());
  const Rnn rnn{.weights = HybridWeights(b, b.inputs[1]),
                .activation = NNF_TRY(ReadLayerActivation(b.options))};
  const TensorId x = b.inputs[0];
  const Recurrence run =
      NNF_TRY(RunRnn(b, rnn, 1, kSequence ? Reorder(b, x, time_major) : AsSequence(b, x)));
  return Give(b, kSequence ? Reorder(b, run.outputs, time_major) : run.hidden);
}

Status LowerBidirectionalRnn(Builder& b) {
  const bool time_major = NNF_TRY(b.options.Bool());
  const Activation activation = NNF_TRY(ReadLayerActivation(b.options));
  const bool merge = NNF_TRY(b.options.Bool());
  const auto auxiliary = std::span(b.inputs).subspan(kTwoRnnAuxiliary);
  const bool linked = auxiliary[1] != kNoTensor;
  const auto sequences = NNF_TRY(LinkInputs(b, b.inputs[0], auxiliary[0], linked, time_major));
  std::array<Recurrence, 2> runs;
  for (const size_t side : {0, 1}) {
    Rnn rnn{.weights = HybridWeights(b, b.inputs[1 + 4 * side]),
            .activation = activation,
            .backwards = side == 1};
    NNF_TRY(Extend(b, rnn.weights, HybridWeights(b, auxiliary[1 + side]), linked));
    runs[side] = NNF_TRY(RunRnn(b, rnn, 1 + 4 * side, sequences[side]));
  }
  return Give(b, OutputsOfBoth(b, runs, merge, time_major));
}

Result<Lstm> ReadLstmOptions(OptionReader& options) {
  Lstm lstm{.activation = NNF_TRY(ReadLayerActivation(options))};
  for (Clamp* clamp : {&lstm.cell_clamp, &lstm.projection_clamp}) {
    if (const float limit = NNF_TRY(options.Float()); limit > 0) *clamp = {-limit, limit};
  }
  return lstm;
}

Status TakeWeights(Builder& b, Lstm& lstm, size_t next) {
  const bool is_float = b.type(b.inputs[0]).is_float32();
  for (const auto member : {&Gate::weights, &Gate::recurrent, &Gate::peephole, &Gate::bias}) {
    for (const int gate : {Lstm::kInput, Lstm::kForget, Lstm::kCell, Lstm::kOutput}) {
      if (gate == Lstm::kCell && member == &Gate::peephole) continue;
      TensorId id = b.inputs[next++];
      const bool is_diagonal = member == &Gate::recurrent && id != kNoTensor &&
                               b.lowering.declared_shape(id).rank() == 1;
      if (is_float) id = HybridWeights(b, id);
      if (is_float && (is_diagonal || member == &Gate::peephole)) id = b.Converted(id);
      lstm.gates[gate].*member = is_diagonal ? DiagonalMatrices(b, id) : id;
    }
  }
  lstm.projection = is_float ? HybridWeights(b, b.inputs[next]) : b.inputs[next];
  lstm.projection_bias = b.inputs[next + 1];
  return lstm.Check();
}

// The node's five intermediate tensors carry the scales of the gates' sums and of the hidden state.
Result<IntegerLstm> IntegerStep(Builder& b, const Lstm& lstm) {
  const std::span<const int32_t> carriers = b.source.intermediates;
  if (carriers.size() != 5 || !b.type(b.inputs[0]).is_quantized_byte()) {
    return Unsupported("of integer LSTMs, only the one with bytes and a 16-bit cell is supported");
  }
  IntegerLstm::Settings settings{.keeps_hidden_bytes = true,
                                 .cell_clamp = lstm.cell_clamp,
                                 .projection_clamp = lstm.projection_clamp};
  for (size_t i = 0; i < carriers.size(); ++i) {
    const Quantization given = NNF_TRY(b.lowering.source().GetTensor(carriers[i])).quantization;
    if (given.scales.empty() || given.zero_points.empty()) continue;
    (i < 4 ? settings.sum_scales[i] : settings.hidden_scale) = given.scales[0];
    if (i == 4) settings.hidden_zero_point = std::clamp(given.zero_points[0], -256, 256);
  }
  // LiteRT negates it there, which moves the range that goes into a projection.
  if (lstm.projection != kNoTensor) settings.hidden_zero_point *= -1;
  return IntegerLstm(settings);
}

// The hidden state is at `states`, and the cell state after it.
Result<Recurrence> RunLstm(Builder& b, const Lstm& lstm, size_t states, TensorId sequence) {
  NNF_TRY(lstm.Check());
  const TensorId matrix = lstm.gates[Lstm::kOutput].recurrent;
  const TensorId hidden = NNF_TRY(StateAt(b, states, matrix, 1));
  const TensorId cell = NNF_TRY(StateAt(b, states + 1, matrix, 0));
  const Recurrence run = b.type(sequence).is_float32()
                             ? NNF_TRY(lstm.Run(b, sequence, hidden, cell))
                             : NNF_TRY(IntegerStep(b, lstm)).Run(b, lstm, sequence, hidden, cell);
  UpdateState(b, states, run.hidden);
  UpdateState(b, states + 1, run.cell);
  return run;
}

template <bool kSequence>
Status LowerLstm(Builder& b) {
  Lstm lstm = NNF_TRY(ReadLstmOptions(b.options));
  const bool time_major = kSequence && NNF_TRY(b.options.Bool());
  if (!kSequence && NNF_TRY(b.options.Enum()) != 0) {
    return Unsupported("the basic kernel is not supported");
  }
  NNF_TRY(TakeWeights(b, lstm, 1));
  for (size_t gate = 0; gate < 4; ++gate) lstm.gates[gate].norm_scale = b.inputs[kLstmNorms + gate];
  const TensorId x = b.inputs[0];
  const Recurrence run = NNF_TRY(
      RunLstm(b, lstm, kLstmStates, kSequence ? Reorder(b, x, time_major) : AsSequence(b, x)));
  return Give(b, kSequence ? Reorder(b, run.outputs, time_major) : run.hidden);
}

Status LowerBidirectionalLstm(Builder& b) {
  NNF_TRY(CheckFloats(b, std::span(b.inputs).first(1)));
  const Lstm settings = NNF_TRY(ReadLstmOptions(b.options));
  const bool merge = NNF_TRY(b.options.Bool());
  const bool time_major = NNF_TRY(b.options.Bool(true));
  const auto auxiliary = std::span(b.inputs).subspan(kTwoLstmAuxiliary);
  const bool linked = auxiliary[1 + Lstm::kForget] != kNoTensor;
  const auto sequences = NNF_TRY(LinkInputs(b, b.inputs[0], auxiliary[0], linked, time_major));
  std::array<Recurrence, 2> runs;
  for (const size_t side : {0, 1}) {
    Lstm lstm = settings;
    lstm.backwards = side == 1;
    NNF_TRY(TakeWeights(b, lstm, 1 + side * kLstmSize));
    for (size_t gate = 0; gate < 4; ++gate) {
      const TensorId more = HybridWeights(b, auxiliary[1 + 4 * side + gate]);
      NNF_TRY(Extend(b, lstm.gates[gate].weights, more, linked));
    }
    runs[side] = NNF_TRY(RunLstm(b, lstm, kTwoLstmStates + 2 * side, sequences[side]));
  }
  return Give(b, OutputsOfBoth(b, runs, merge, time_major));
}

// The integer form is computed in float32. LiteRT leaves out its activation.
Status LowerSvdf(Builder& b) {
  const auto& in = b.inputs;
  if (in[4] == kNoTensor) return Invalid("input 4 is missing");
  Svdf svdf{HybridWeights(b, in[1]), b.Converted(HybridWeights(b, in[2])), in[3],
            NNF_TRY(b.options.Int()), NNF_TRY(ReadLayerActivation(b.options))};
  if (b.type(in[4]).is_quantized() && b.type(in[2]).is_quantized()) {
    const float unit = b.type(in[4]).scale() * b.type(in[2]).scale();
    svdf.feature_weights = b.Converted(in[1]);
    if (in[3] != kNoTensor) svdf.bias = b.Converted(b.Reinterpret(in[3], {{unit}, {0}}));
    svdf.activation = {};
  }
  const Recurrence run = svdf.Run(b, b.Converted(in[0]), b.Converted(in[4]));
  UpdateState(b, 4, b.Converted(run.hidden, b.type(in[4])));
  b.Yield(run.outputs);
  return {};
}

constexpr BuiltinRule kRules[] = {
    {Code::BIDIRECTIONAL_SEQUENCE_LSTM, {3, 1, 47, 69, LowerBidirectionalLstm}},
    {Code::BIDIRECTIONAL_SEQUENCE_RNN, {3, 9, 3, 70, LowerBidirectionalRnn}},
    {Code::LSTM, {4, 1, 23, 14, LowerLstm<false>}},
    {Code::RNN, {3, 5, 0, 7, LowerRnn<false>}},
    {Code::SVDF, {4, 3, 2, 6, LowerSvdf}},
    {Code::UNIDIRECTIONAL_SEQUENCE_LSTM, {4, 1, 23, 71, LowerLstm<true>}},
    {Code::UNIDIRECTIONAL_SEQUENCE_RNN, {3, 5, 0, 31, LowerRnn<true>}},
};

}  // namespace

std::span<const BuiltinRule> RecurrentRules() { return kRules; }

}  // namespace nnferry::tflite
