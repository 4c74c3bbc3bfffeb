// Convolutions and matrix products are all a batch of products of rows and packed weights. The
// batch is a convolution's groups, a transposed one's phases, or a matrix product's own.
#include <algorithm>
#include <tuple>
#include <utility>

#include "base/integer_math.h"
#include "devices/vulkan/lowering.h"
#include "devices/vulkan/tiling.h"
#include "ops/mat_mul.h"
#include "ops/operands.h"
#include "ops/transpose_conv.h"

namespace nnferry::vulkan {
namespace {

const Phases kOnePhase{.count = AxisOf(1), .filter_taps = 1};
const Slide kOnePixel{.outputs = AxisOf(1), .inputs = 1, .taps = 1};

struct Problem {
  int kind = kMatrixRows;
  Clamp clamp;
  BlockId activations = kNoBlock;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t channels = 0;  // Of the input, in one tap.
  int64_t image = 0;     // The elements that share a dynamic range.
  int64_t input_pitch = 0;
  int64_t groups = 1;
  int64_t output_matrix_stride = 0;
  Slide y = kOnePixel;
  Slide x = kOnePixel;
  Phases phases_y = kOnePhase;
  Phases phases_x = kOnePhase;
  // For each product of the batch: its first activation, and which packed matrix it uses.
  StridedRead activation_of;
  StridedRead matrix_of;
  // For each packed matrix, its first weight; and the distances from there.
  StridedRead weight_of;
  int64_t column_stride = 0;
  int64_t depth_stride = 1;
};

class ProductLowering {
 public:
  ProductLowering(Lowering& lowering, const Node& node, const Problem& problem)
      : lowering_(lowering),
        node_(node),
        problem_(problem),
        form_(ChooseForm()),
        unit_quads_(form_ >= kQuantizedForm ? 4
                    : form_ == kHalfForm    ? 2
                                            : 1),
        quads_(CeilDiv(problem.channels, 4)),
        units_(CeilDiv(quads_ * problem.y.taps * problem.x.taps, unit_quads_)) {}

  Status Run() && {
    packed_ = NNF_TRY(Pack());
    if (form_ == kDynamicRangeForm) NNF_TRY(QuantizeActivations());
    const Shader& shader = ChooseShader();
    const bool has_partials = &shader == &kGemmHalvesShader || &shader == &kGemmBytesShader;
    const int64_t matrices = problem_.activation_of.shape.elements();
    const Tiling tiling = ChooseTiling(
        lowering_.hardware(), {matrices, problem_.rows, problem_.columns, units_,
                               &shader == &kGemmBytesShader ? 24 : 4, has_partials ? 2 : 1});
    Dispatch gemm = Gemm(shader, tiling, matrices);
    if (tiling.splits == 1) return lowering_.Complete(std::move(gemm));

    const int64_t quads = matrices * problem_.rows * CeilDiv(problem_.columns, 4);
    const BlockId parts = NNF_TRY(lowering_.AddBlock(4 * quads * tiling.splits));
    lowering_.Write(gemm, parts);
    NNF_TRY(lowering_.Add(std::move(gemm)));
    Dispatch sum = Common(kSumSplitsShader, tiling);
    lowering_.Read(sum, 3, parts);
    lowering_.Spread(sum, quads);
    return lowering_.Complete(std::move(sum));
  }

 private:
  int ChooseForm() const {
    if (lowering_.type(node_.inputs[0]).is_quantized()) return kQuantizedForm;
    if (lowering_.type(node_.inputs[1]).is_quantized()) return kDynamicRangeForm;
    const bool pays = lowering_.FormatOf(problem_.activations) == kSaturatedHalfFormat ||
                      lowering_.shape(node_.inputs[1]).elements() >= kLeastHalvedElements;
    return lowering_.allows_fp16() && lowering_.hardware().has_float16 && pays ? kHalfForm
                                                                               : kFloatForm;
  }

  const Shader& ChooseShader() const {
    if (form_ == kFloatForm) return kGemmFloatsShader;
    if (form_ == kHalfForm) return kGemmHalvesShader;
    return lowering_.hardware().has_dot_product ? kGemmDotShader : kGemmBytesShader;
  }

  Depth DepthOf() const {
    return {.quads = AxisOf(quads_),
            .taps_x = AxisOf(problem_.x.taps),
            .taps = problem_.y.taps * problem_.x.taps,
            .channels = static_cast<int>(problem_.channels),
            .units = static_cast<int>(units_)};
  }

  int64_t MatrixUnits() const { return (1 + units_) * problem_.columns; }

  Result<BlockId> Pack() {
    const int64_t matrices = problem_.weight_of.shape.elements();
    const BlockId packed = NNF_TRY(lowering_.AddBlock(4 * matrices * MatrixUnits()));
    const int64_t channels = problem_.groups * problem_.columns;
    // What is left out depends on the activations' shape, and would stop shapes from sharing it.
    const auto filter_of = [](const Phases& phases) {
      return Phases{.count = phases.count, .filter_taps = phases.filter_taps};
    };
    Dispatch pack(kPackShader);
    pack.prepares = true;
    pack.SetOwn(PackParameters{
        .depth = DepthOf(),
        .phases_y = filter_of(problem_.phases_y),
        .phases_x = filter_of(problem_.phases_x),
        .columns = AxisOf(problem_.columns, problem_.column_stride),
        .depth_stride = static_cast<int>(problem_.depth_stride),
        .channel_stride = static_cast<int>(problem_.groups > 1 ? problem_.columns : 0),
        .channels = static_cast<int>(channels)});
    pack.common.maps[0] = MapOf(problem_.weight_of);
    pack.constants[kKindId] = problem_.kind;
    pack.constants[kFormId] = form_;
    pack.constants[kBiasId] = node_.inputs[2] != kNoTensor;
    lowering_.Read(pack, 0, lowering_.BlockOf(node_.inputs[1]));
    lowering_.Read(pack, 1, lowering_.BlockOf(node_.inputs[2]));
    lowering_.Read(pack, 2, AddChannelTable(lowering_, node_, channels));
    lowering_.Write(pack, packed);
    lowering_.SpreadOverLanes(pack, matrices * problem_.columns, units_, false);
    NNF_TRY(lowering_.Add(std::move(pack)));
    return packed;
  }

  Status QuantizeActivations() {
    const int64_t elements = lowering_.shape(node_.inputs[0]).elements();
    Dispatch dispatch =
        OverRows(lowering_, kDynamicRangeShader, problem_.activations, elements, problem_.image);
    problem_.activations = NNF_TRY(lowering_.AddBlock(elements, kUint8Format));
    lowering_.Write(dispatch, problem_.activations);
    ranges_ = dispatch.side_output = NNF_TRY(lowering_.AddBlock(2 * elements / problem_.image));
    return lowering_.Add(std::move(dispatch));
  }

  // What both dispatches of a split product have.
  Dispatch Common(const Shader& shader, const Tiling& tiling) const {
    Dispatch dispatch(shader);
    dispatch.SetOwn(
        ProductParameters{.depth = DepthOf(),
                          .y = problem_.y,
                          .x = problem_.x,
                          .phases_y = problem_.phases_y,
                          .phases_x = problem_.phases_x,
                          .column_tiles = AxisOf(CeilDiv(problem_.columns, tiling.columns())),
                          .row_tiles = AxisOf(CeilDiv(problem_.rows, tiling.rows())),
                          .splits = AxisOf(tiling.splits),
                          .image = AxisOf(problem_.image),
                          .rows = AxisOf(problem_.rows),
                          .column_quads = AxisOf(CeilDiv(problem_.columns, 4)),
                          .columns = static_cast<int>(problem_.columns),
                          .split_units = static_cast<int>(tiling.split_units),
                          .summed_depth = static_cast<int>(16 * RoundUp(units_, tiling.step_units)),
                          .input_pitch = static_cast<int>(problem_.input_pitch),
                          .output_pitch = static_cast<int>(problem_.groups * problem_.columns),
                          .output_matrix_stride = static_cast<int>(problem_.output_matrix_stride),
                          .zero_point = ZeroPointOf(lowering_.type(node_.inputs[0]))});
    StridedRead unit_of = problem_.matrix_of;
    for (int axis = 0; axis < unit_of.shape.rank(); ++axis) unit_of.strides[axis] *= MatrixUnits();
    dispatch.common.maps[0] = MapOf(problem_.activation_of);
    dispatch.common.maps[1] = MapOf(unit_of);
    dispatch.common.rounding = RoundingOf(lowering_.type(node_.outputs[0]), problem_.clamp);
    dispatch.constants[kKindId] = problem_.kind;
    dispatch.constants[kFormId] = form_;
    dispatch.constants[kWideId] = problem_.columns % 4 == 0;
    lowering_.Read(dispatch, 0, problem_.activations);
    lowering_.Read(dispatch, 1, packed_);
    lowering_.Read(dispatch, 2, ranges_);
    return dispatch;
  }

  Dispatch Gemm(const Shader& shader, const Tiling& tiling, int64_t matrices) const {
    Dispatch gemm = Common(shader, tiling);
    gemm.constants[kThreadsId] = tiling.row_threads * tiling.lanes;
    gemm.constants[kLanesId] = tiling.lanes;
    gemm.constants[kThreadRowsId] = tiling.thread_rows;
    gemm.constants[kThreadQuadsId] = tiling.thread_quads;
    gemm.constants[kStepUnitsId] = tiling.step_units;
    gemm.constants[kSplitId] = tiling.splits > 1;
    gemm.constants[kAccessId] = Access();
    gemm.constants[kRowSumsId] = NeedsRowSums();
    gemm.workgroups = matrices * tiling.splits * CeilDiv(problem_.rows, tiling.rows()) *
                      CeilDiv(problem_.columns, tiling.columns());
    gemm.common.items = static_cast<int>(gemm.workgroups);
    gemm.turns = tiling.turns;
    // The model leaves out addresses, loops and barriers.
    constexpr double kEfficiency = 0.75;
    gemm.compute_seconds = tiling.seconds / kEfficiency;
    return gemm;
  }

  int Access() const {
    const bool is_halved = lowering_.FormatOf(problem_.activations) == kSaturatedHalfFormat;
    if (problem_.channels % (4 * unit_quads_) == 0 && is_halved == (form_ == kHalfForm)) {
      return kUnitAccess;
    }
    return problem_.channels % 4 == 0 ? kQuadAccess : kEachAccess;
  }

  bool NeedsRowSums() const {
    const TensorType& filter = lowering_.type(node_.inputs[1]);
    const int32_t middle = filter.data_type == DataType::kUint8 ? 128 : 0;
    return std::ranges::any_of(filter.quantization.zero_points,
                               [&](int32_t zero_point) { return zero_point != middle; });
  }

  Lowering& lowering_;
  const Node& node_;
  Problem problem_;
  int form_;
  int64_t unit_quads_;
  int64_t quads_;  // Of one tap.
  int64_t units_;
  BlockId packed_ = kNoBlock;
  BlockId ranges_ = kNoBlock;
};

// All but the sweeps and the batch.
Problem OnImage(Lowering& lowering, const Node& node, int64_t groups, Clamp clamp) {
  const Shape image = lowering.shape(node.inputs[0]);
  const Shape filter = lowering.shape(node.inputs[1]);
  return {.clamp = clamp,
          .activations = lowering.BlockOf(node.inputs[0]),
          .columns = filter[0] / groups,
          .channels = filter[3],
          .image = image.Product(1, 4),
          .input_pitch = image[3],
          .groups = groups,
          .column_stride = filter.Product(1, 4)};
}

// Output o = q * stride + phase - pad_before takes filter tap phase + j * stride from input q - j.
// So each phase is a convolution over q, whose taps run backwards.
Result<std::pair<Slide, Phases>> PhasesOf(const Sweep& sweep) {
  constexpr int64_t kMostStride = 64;
  if (sweep.stride > kMostStride) {
    return Unsupported("the stride is {}, and the limit is {}", sweep.stride, kMostStride);
  }
  const int64_t first = sweep.pad_before / sweep.stride;
  Slide slide = NNF_TRY(SlideOf(sweep));
  slide = {.outputs = AxisOf((sweep.input - 1 + sweep.pad_before) / sweep.stride + 1 - first),
           .inputs = slide.outputs.size,
           .taps = static_cast<int>(CeilDiv(sweep.taps, sweep.stride)),
           .stride = 1,
           .dilation = -1,
           .pad_before = static_cast<int>(-first)};
  return std::pair(slide, Phases{.count = AxisOf(sweep.stride),
                                 .crop = static_cast<int>(sweep.pad_before % sweep.stride),
                                 .outputs = static_cast<int>(sweep.input),
                                 .filter_taps = static_cast<int>(sweep.taps)});
}

// Swaps the last two axes.
Result<BlockId> Transposed(Lowering& lowering, TensorId id) {
  const Shape shape = lowering.shape(id);
  StridedRead read{0, shape, shape.Strides()};
  std::swap(read.shape.back(), read.shape[shape.rank() - 2]);
  std::swap(read.strides.back(), read.strides[shape.rank() - 2]);
  const BlockId source = lowering.BlockOf(id);
  const BlockId result = NNF_TRY(lowering.AddBlock(shape.elements(), lowering.FormatOf(source)));
  Dispatch dispatch = lowering.Walking(source, read);
  lowering.Write(dispatch, result);
  NNF_TRY(lowering.Add(std::move(dispatch)));
  return result;
}

}  // namespace

Status Lower(Lowering& lowering, const Node& node, const Conv& op) {
  NNF_TRY(CheckActivations(lowering, node));
  const Shape filter = lowering.shape(node.inputs[1]);
  const ConvGeometry g = NNF_TRY(op.Geometry(lowering.shape(node.inputs[0]), filter));
  const bool is_dynamic_range =
      lowering.type(node.inputs[0]).is_float32() && lowering.type(node.inputs[1]).is_quantized();
  if (filter[3] == 1 && !is_dynamic_range) return LowerDepthwise(lowering, node, g, op.clamp);

  Problem problem = OnImage(lowering, node, g.groups, op.clamp);
  const auto is_pointwise = [](const Sweep& sweep) {
    return sweep.taps == 1 && sweep.stride == 1 && sweep.input == sweep.output;
  };
  problem.kind = is_pointwise(g.y) && is_pointwise(g.x) ? kMatrixRows : kWindowRows;
  problem.rows = g.batch * g.y.output * g.x.output;
  problem.y = NNF_TRY(SlideOf(g.y));
  problem.x = NNF_TRY(SlideOf(g.x));
  problem.phases_y.filter_taps = problem.y.taps;
  problem.phases_x.filter_taps = problem.x.taps;
  problem.output_matrix_stride = problem.columns;
  problem.activation_of = {0, {g.groups}, {problem.channels}};
  problem.matrix_of = {0, {g.groups}, {1}};
  problem.weight_of = {0, {g.groups}, {problem.columns * problem.column_stride}};
  return ProductLowering(lowering, node, problem).Run();
}

Status Lower(Lowering& lowering, const Node& node, const TransposeConv& op) {
  NNF_TRY(CheckActivations(lowering, node));
  const ConvGeometry g = NNF_TRY(op.Geometry(lowering.graph().InputsOf(node)));
  Problem problem = OnImage(lowering, node, 1, op.clamp);
  problem.kind = kPhaseRows;
  std::tie(problem.y, problem.phases_y) = NNF_TRY(PhasesOf(g.y));
  std::tie(problem.x, problem.phases_x) = NNF_TRY(PhasesOf(g.x));
  problem.rows = g.batch * problem.y.outputs.size * problem.x.outputs.size;
  const int64_t phases = g.y.stride * g.x.stride;
  problem.activation_of = problem.weight_of = {0, {phases}, {0}};
  problem.matrix_of = {0, {phases}, {1}};
  return ProductLowering(lowering, node, problem).Run();
}

Status Lower(Lowering& lowering, const Node& node, const MatMul& op) {
  NNF_TRY(CheckActivations(lowering, node));
  const Shape a = lowering.shape(node.inputs[0]);
  const Shape b = lowering.shape(node.inputs[1]);
  const Shape output = lowering.shape(node.outputs[0]);
  const int64_t columns = output.back();
  const int64_t depth = b[b.rank() - (op.transpose_b ? 1 : 2)];
  const int64_t matrices = b.Product(0, b.rank() - 2);
  // With one matrix of weights, the whole batch is its rows.
  const Shape batch = matrices == 1 ? Shape{} : Part(output, 0, output.rank() - 2);
  const int64_t rows = output.elements() / (batch.elements() * columns);
  const auto broadcast = [&](const Shape& operand, int64_t stride) {
    StridedRead read{0, batch};
    if (matrices > 1) read.strides = BroadcastStrides(Part(operand, 0, operand.rank() - 2), batch);
    for (int axis = 0; axis < batch.rank(); ++axis) read.strides[axis] *= stride;
    return read;
  };
  const BlockId activations = op.transpose_a && a.rank() > 1
                                  ? NNF_TRY(Transposed(lowering, node.inputs[0]))
                                  : lowering.BlockOf(node.inputs[0]);
  const Problem problem{.clamp = op.clamp,
                        .activations = activations,
                        .rows = rows,
                        .columns = columns,
                        .channels = depth,
                        .image = depth,
                        .input_pitch = depth,
                        .output_matrix_stride = rows * columns,
                        .activation_of = broadcast(a, rows * depth),
                        .matrix_of = broadcast(b, 1),
                        .weight_of = {0, {matrices}, {depth * columns}},
                        .column_stride = op.transpose_b ? depth : 1,
                        .depth_stride = op.transpose_b ? 1 : columns};
  return ProductLowering(lowering, node, problem).Run();
}

}  // namespace nnferry::vulkan
