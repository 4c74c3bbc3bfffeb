#include <random>
#include "frontends/tflite/rules.h"
#include "ops/composite.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/hashing.h"
#include "ops/indexing.h"
#include "ops/multinomial.h"
#include "ops/random.h"
#include "ops/range.h"
#include "ops/scatter_nd.h"
#include "ops/search.h"
#include "ops/update_slice.h"

namespace nnferry::tflite {
namespace {

Status LowerGather(Builder& b) {
  const int32_t axis = NNF_TRY(b.options.Int());
  const int32_t batch_dims = NNF_TRY(b.options.Int());
  return b.Finish(Gather(axis, batch_dims), b.inputs);
}

// Only the rows that are asked for are dequantised.
Status LowerEmbedding(Builder& b) {
  const auto rows = [&](TensorId table) {
    return b.Apply(Gather(0, 0), {table, b.inputs[0]}, b.type(table));
  };
  if (b.type(b.inputs[1]).data_type == b.output_type().data_type) return Give(b, rows(b.inputs[1]));
  const TensorId table = HybridWeights(b, b.inputs[1]);
  TensorId scales = b.Converted(b.lowering.declared(b.inputs[1]).block_scales);
  if (const Quantization given = b.type(table).quantization; given.scales.size() > 1) {
    if (given.axis != 0 || !std::ranges::all_of(given.zero_points, std::logical_not())) {
      return Unsupported("a table's scales must follow its rows, and have no zero points");
    }
    scales = b.graph.AddConstant({}, {std::ssize(given.scales), 1}, Buffer::CopyOf(given.scales));
  }
  b.Yield(scales == kNoTensor ? rows(table)
                              : ScaleBlocks(b, rows(b.Reinterpret(table, {})), rows(scales)));
  return {};
}

Status LowerScatter(Builder& b) {
  const TensorType sums{b.output_type().data_type == DataType::kBool ? DataType::kInt32
                                                                     : b.output_type().data_type};
  const TensorId slices = b.Apply(Cast(), {b.inputs[1]}, sums);
  return b.Finish(Cast(), {b.Apply(ScatterNd(), {b.inputs[0], slices, b.inputs[2]}, sums)});
}

Status LowerSparseToDense(Builder& b) {
  return Give(b, SparseToDense(b, b.inputs[0], b.inputs[1], b.inputs[2], b.inputs[3]));
}

Status LowerOneHot(Builder& b) {
  const auto& in = b.inputs;
  const TensorId indices = b.Apply(Cast(), {in[0]}, {DataType::kInt32});
  return Give(b, OneHot(b, indices, in[1], in[2], in[3], NNF_TRY(b.options.Int())));
}

Status LowerWhere(Builder& b) {
  return Give(b, TrueCoordinates(b, b.Apply(Cast(), b.inputs, {DataType::kBool})));
}

Status LowerUnique(Builder& b) {
  if (b.outputs.size() != 2) return Invalid("it has {} outputs, not 2", b.outputs.size());
  const Distinct distinct = Distinct::Of(b, b.inputs[0], b.type(b.outputs[1]));
  return Give(b, std::array{distinct.values, distinct.places});
}

Status LowerReverseSequence(Builder& b) {
  const int32_t axis = NNF_TRY(b.options.Int());
  const int32_t batch_axis = NNF_TRY(b.options.Int());
  return Give(b, ReverseSequences(b, b.inputs[0], b.inputs[1], axis, batch_axis));
}

Status LowerDiagonal(Builder& b) { return Give(b, DiagonalMatrices(b, b.inputs[0])); }

Status LowerLshProjection(Builder& b) {
  using Packing = LshProjection::Packing;
  const int32_t kind = NNF_TRY(b.options.Enum());
  if (kind != 1 && kind != 2) return Invalid("projection type {} is not valid", kind);
  return b.Finish(LshProjection(kind == 1 ? Packing::kOffsetWords : Packing::kBits), b.inputs);
}

// Each node draws from a stream of its own, which goes on from run to run. Two zeros for seeds ask
// for a different one in each model that is loaded.
Result<TensorId> Draw(Builder& b, Random::Kind kind, TensorId dims, const TensorType& type) {
  int64_t key = NNF_TRY(b.options.Long());
  int64_t stream = NNF_TRY(b.options.Long());
  if (key == 0 && stream == 0) {
    std::random_device entropy;
    key = entropy();
    stream = entropy();
  }
  const std::string name = b.lowering.LocalName(b.label);
  const TensorId values = b.graph.Add({.type = type});
  const TensorId next = b.graph.Add({.type = {DataType::kInt64}});
  b.AddNode(std::make_shared<Random>(kind, key, stream),
            {dims, b.lowering.state().Read(name, {DataType::kInt64}, {})}, {values, next});
  b.lowering.state().Write(name, next, {});
  return values;
}

template <Random::Kind kind>
Status LowerRandom(Builder& b) {
  return Give(b, NNF_TRY(Draw(b, kind, b.inputs[0], {})));
}

Status LowerMultinomial(Builder& b) {
  const TensorType words{DataType::kInt32};
  const TensorId seeds = NNF_TRY(Draw(b, Random::Kind::kBits, b.Ints({2}), words));
  const auto expand = [=](Emitter& e) -> Result<TensorId> {
    const int64_t samples = NNF_TRY(e.Indices("the number of samples", e.inputs[1], 1))[0];
    return e.Apply(Multinomial(samples), {e.inputs[0], e.inputs[2]}, words);
  };
  return b.Finish(Cast(), {Defer(b, {b.inputs[0], b.inputs[1], seeds}, words, expand, {1})});
}

constexpr BuiltinRule kRules[] = {
    {Code::DYNAMIC_UPDATE_SLICE, {6, 3, 0, 0, Direct<UpdateSlice>}},
    {Code::EMBEDDING_LOOKUP, {6, 2, 0, 0, LowerEmbedding, Trait::kReadsBlocks}},
    {Code::GATHER, {8, 2, 0, 23, LowerGather}},
    {Code::GATHER_ND, {6, 2, 0, 0, Direct<GatherNd>}},
    {Code::HASHTABLE_LOOKUP, {1, 3, 0, 0, Direct<KeyLookup>}},
    {Code::LSH_PROJECTION, {1, 2, 1, 4, LowerLshProjection}},
    {Code::MATRIX_DIAG, {1, 1, 0, 0, LowerDiagonal}},
    {Code::MATRIX_SET_DIAG, {1, 2, 0, 0, Composed<WithDiagonals>}},
    {Code::MULTINOMIAL, {1, 2, 0, 114, LowerMultinomial}},
    {Code::ONE_HOT, {1, 4, 0, 61, LowerOneHot}},
    {Code::RANDOM_STANDARD_NORMAL, {1, 1, 0, 114, LowerRandom<Random::Kind::kNormal>}},
    {Code::RANDOM_UNIFORM, {1, 1, 0, 114, LowerRandom<Random::Kind::kUniform>}},
    {Code::RANGE, {2, 3, 0, 0, Direct<Range>}},
    {Code::REVERSE_SEQUENCE, {1, 2, 0, 87, LowerReverseSequence}},
    {Code::SCATTER_ND, {1, 3, 0, 0, LowerScatter}},
    {Code::SPARSE_TO_DENSE, {3, 4, 0, 0, LowerSparseToDense}},
    {Code::UNIQUE, {1, 1, 0, 0, LowerUnique}},
    {Code::WHERE, {2, 1, 0, 0, LowerWhere}},
};

}  // namespace

std::span<const BuiltinRule> IndexingRules() { return kRules; }

}  // namespace nnferry::tflite
