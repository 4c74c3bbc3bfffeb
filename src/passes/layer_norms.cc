#include <array>

#include "ops/binary.h"
#include "ops/layer_norm.h"
#include "ops/reduce.h"
#include "ops/unary.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

using Kind = Binary::Kind;
using Pair = std::array<TensorId, 2>;

struct Match {
  TensorId x = kNoTensor;
  TensorId mean = kNoTensor;
  TensorId scale = kNoTensor;
  TensorId offset = kNoTensor;
  float epsilon = 0;
};

// Reads expressions backwards from a node. Every query takes, and may answer, kNoTensor.
class Matcher {
 public:
  explicit Matcher(const Rewriter& rewriter) : rewriter_(rewriter) {}

  // x * gain + (offset - mean * gain), with gain = rsqrt(variance + epsilon) * scale.
  std::optional<Match> Folded(const Node& sum) const {
    for (const auto [scaled, shift] : Orders(&sum, Kind::kAdd)) {
      for (const auto [x, gain] : Orders(scaled, Kind::kMultiply)) {
        for (const auto [inverse, scale] : Orders(gain, Kind::kMultiply)) {
          Match match{.x = x, .scale = scale};
          if (InverseDeviation(inverse, match) && Shift(shift, gain, match)) return match;
        }
      }
    }
    return std::nullopt;
  }

  // (x - mean) * rsqrt(variance + epsilon) * scale + offset.
  std::optional<Match> Centred(const Node& sum) const {
    for (const auto [scaled, offset] : Orders(&sum, Kind::kAdd)) {
      for (const auto [normal, scale] : Orders(scaled, Kind::kMultiply)) {
        for (const auto [centred, inverse] : Orders(normal, Kind::kMultiply)) {
          const auto [x, mean] = Operands(centred, Kind::kSubtract);
          Match match{.x = x, .scale = scale, .offset = offset};
          if (InverseDeviation(inverse, match) && match.mean == mean) return match;
        }
      }
    }
    return std::nullopt;
  }

 private:
  static Pair Operands(const Node* node, Kind kind) {
    const Binary* op = node != nullptr ? node->As<Binary>() : nullptr;
    if (op == nullptr || op->kind != kind || op->clamp != Clamp{}) return {kNoTensor, kNoTensor};
    return {node->inputs[0], node->inputs[1]};
  }
  Pair Operands(TensorId id, Kind kind) const { return Operands(rewriter_.Producer(id), kind); }

  template <typename NodeOrTensor>
  std::array<Pair, 2> Orders(NodeOrTensor result, Kind kind) const {
    const Pair pair = Operands(result, kind);
    return {pair, Pair{pair[1], pair[0]}};
  }

  TensorId Operand(TensorId id, Unary::Kind kind) const {
    const Node* node = rewriter_.Producer<Unary>(id);
    const bool matches =
        node != nullptr && node->As<Unary>()->kind == kind && node->As<Unary>()->clamp == Clamp{};
    return matches ? node->inputs[0] : kNoTensor;
  }

  // The tensor that `id` is the mean of, along the last axis.
  TensorId Averaged(TensorId id) const {
    const Node* node = rewriter_.Producer<Reduce>(id);
    if (node == nullptr || node->As<Reduce>()->kind != Reduce::Kind::kMean ||
        !node->As<Reduce>()->keep_dims) {
      return kNoTensor;
    }
    const int rank = rewriter_.shape(id).rank();
    const uint32_t axes = Reduce::Axes(rewriter_.graph().InputsOf(*node)).value();
    return rank > 0 && axes == 1U << (rank - 1) ? node->inputs[0] : kNoTensor;
  }

  // Matches rsqrt(variance of match.x + epsilon), and fills in the mean and epsilon.
  bool InverseDeviation(TensorId id, Match& match) const {
    for (const auto [variance, epsilon] : Orders(Operand(id, Unary::Kind::kRsqrt), Kind::kAdd)) {
      const TensorId squares = Averaged(variance);
      if (squares == kNoTensor) continue;
      Pair difference = Operands(squares, Kind::kSquaredDifference);
      if (const auto [a, b] = Operands(squares, Kind::kMultiply); a != kNoTensor && a == b) {
        difference = Operands(a, Kind::kSubtract);
      }
      const std::span<const float> constant = rewriter_.tensor(epsilon).data.as<float>();
      if (match.x == kNoTensor || difference[0] != match.x || Averaged(difference[1]) != match.x ||
          constant.size() != 1) {
        return false;
      }
      match.mean = difference[1];
      match.epsilon = constant[0];
      return true;
    }
    return false;
  }

  // Matches offset - mean * gain, also as -mean * gain + offset, and fills in the offset.
  bool Shift(TensorId id, TensorId gain, Match& match) const {
    const auto [minuend, subtrahend] = Operands(id, Kind::kSubtract);
    for (const Pair factors : Orders(subtrahend, Kind::kMultiply)) {
      match.offset = minuend;
      if (factors == Pair{match.mean, gain}) return true;
    }
    for (const auto [product, offset] : Orders(id, Kind::kAdd)) {
      for (const auto [negated, factor] : Orders(product, Kind::kMultiply)) {
        match.offset = offset;
        if (factor == gain && Operand(negated, Unary::Kind::kNegate) == match.mean) return true;
      }
    }
    return false;
  }

  const Rewriter& rewriter_;
};

void RecogniseLayerNorm(Rewriter& rewriter, Node& node) {
  if (node.As<Binary>() == nullptr || !rewriter.tensor(node.outputs[0]).type.is_float32()) return;
  const Matcher matcher(rewriter);
  std::optional<Match> match = matcher.Folded(node);
  if (!match) match = matcher.Centred(node);
  if (!match) return;

  const Shape shape = rewriter.shape(match->x);
  const auto is_per_channel = [&](TensorId id) {
    const Shape own = rewriter.shape(id);
    return own.rank() > 0 && own.back() == shape.back() && own.elements() == shape.back();
  };
  if (shape != rewriter.shape(node.outputs[0]) || !is_per_channel(match->scale) ||
      !is_per_channel(match->offset)) {
    return;
  }
  node.op = std::make_shared<LayerNorm>(match->epsilon);
  node.inputs = {match->x, match->scale, match->offset};
}

}  // namespace

void FuseLayerNorms(Graph& graph) { Rewriter::Run(graph, &RecogniseLayerNorm); }

}  // namespace nnferry
