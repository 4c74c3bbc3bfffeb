// Operators that only move bytes.

#include <algorithm>

#include "devices/nnapi/translate.h"
#include "ops/concat.h"
#include "ops/elements.h"
#include "ops/gather.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/slicing.h"
#include "ops/split.h"
#include "ops/transpose.h"

namespace nnferry::nnapi::vendor {
namespace {

constexpr uint32_t kReal = kFloat | kHalf | kQuantized;

// The first input, which has the type of every output.
Value Source(Writer& w, uint32_t types) {
  Value x = w.In(0, types);
  for (size_t i = 0; i < w.node().outputs.size(); ++i) w.NeedSameType(x, i);
  return x;
}

std::vector<int64_t> NumbersOf(const Input& constant) {
  std::vector<int64_t> numbers(constant.shape.elements());
  Load(constant, {}, std::span(numbers));
  return numbers;
}

int AxisOf(Writer& w, int64_t axis) { return w.Check(ResolveAxis(axis, w.input(0).shape->rank())); }

void WriteReshape(Writer& w, const Reshaping& /*op*/) {
  w.Out(w.Reshape(Source(w, kReal | kInt), w.output().shape.value()));
}

void WriteConcat(Writer& w, const Concat& op) {
  Values operands;
  for (size_t i = 0; i < w.node().inputs.size(); ++i) {
    w.NeedSameType(operands.emplace_back(w.In(i, kReal)));
  }
  operands.push_back(w.Int(AxisOf(w, op.axis)));
  w.OpToOutputs(ANEURALNETWORKS_CONCATENATION, 1, operands);
}

void WritePad(Writer& w, const Pad& /*op*/) {
  const Value x = Source(w, kFloat | kQuantized);
  const int rank = w.input(0).shape->rank();
  const Pad::Amounts amounts = w.Check(Pad::AmountsOf(w.inputs()));
  std::vector<int32_t> pairs;
  for (int axis = 0; axis < rank; ++axis) {
    for (const Shape& side : {amounts.before, amounts.after}) {
      pairs.push_back(static_cast<int32_t>(side[axis]));
    }
  }
  const Value table = w.Constant({DataType::kInt32}, {rank, 2}, Buffer::CopyOf(pairs), w.RoleOf(1));
  // Before level 3, what quantised padding holds is undefined.
  if (!w.has_input(2))
    return w.OpToOutputs(ANEURALNETWORKS_PAD, x.type.is_float32() ? 2 : 3, {x, table});
  if (!w.input(2).is_constant()) w.Refuse(fmt::format("{} is not constant", w.RoleOf(2)));
  if (w.refusal()) return;
  const Value filler = x.type.is_float32() ? w.Float(w.input(2).data.as<float>()[0])
                                           : w.Int(NumbersOf(w.inputs()[2])[0]);
  w.OpToOutputs(ANEURALNETWORKS_PAD_V2, 3, {x, table, filler});
}

void WriteGather(Writer& w, const Gather& op) {
  if (op.batch_dims != 0) w.Refuse("NNAPI does not gather by batch");
  const Value x = Source(w, kReal | kInt);
  const int axis = AxisOf(w, op.axis);
  Value indices;
  if (w.input(1).is_constant()) {
    const std::vector<int64_t> wide = NumbersOf(w.inputs()[1]);
    if (std::ranges::any_of(wide, [&](int64_t i) { return i < 0 || i >= x.shape[axis]; })) {
      w.Refuse(fmt::format("{} is out of range", w.RoleOf(1)));
    }
    indices =
        w.Constant({DataType::kInt32}, w.input(1).shape.value(),
                   Buffer::CopyOf(std::vector<int32_t>(wide.begin(), wide.end())), w.RoleOf(1));
  } else {
    indices = w.In(1, kInt);
  }
  // A scalar index has become a list of one, which keeps its axis.
  Shape shape = w.output().shape.value();
  if (w.input(1).shape->rank() == 0) (shape = x.shape)[axis] = 1;
  w.Out(w.Op(ANEURALNETWORKS_GATHER, 3, {x, w.Int(axis), indices}, x.type, shape));
}

void WriteTranspose(Writer& w, const Transpose& /*op*/) {
  const Value x = Source(w, kReal);
  Shape order;
  for (const int64_t axis : NumbersOf(w.inputs()[1])) order.push_back(AxisOf(w, axis));
  w.OpToOutputs(ANEURALNETWORKS_TRANSPOSE, 2, {x, w.Ints(order.rank() > 0 ? order : Shape{0})});
}

void WriteSplit(Writer& w, const Split& op) {
  const int axis = AxisOf(w, NumbersOf(w.inputs()[1])[0]);
  w.OpToOutputs(ANEURALNETWORKS_SPLIT, 3, {Source(w, kReal | kInt), w.Int(axis), w.Int(op.count)});
}

void WriteDepthToSpace(Writer& w, const DepthToSpace& op) {
  w.OpToOutputs(ANEURALNETWORKS_DEPTH_TO_SPACE, 1, {Source(w, kReal), w.Int(op.block)});
}

void WriteSpaceToDepth(Writer& w, const SpaceToDepth& op) {
  w.OpToOutputs(ANEURALNETWORKS_SPACE_TO_DEPTH, 1, {Source(w, kReal), w.Int(op.block)});
}

Value Slice(Writer& w, const Value& x, const Slicing& slicing) {
  if (w.dialect().level >= 3 && std::ranges::count(slicing.step, 1) == x.shape.rank()) {
    return w.Op(ANEURALNETWORKS_SLICE, 3, {x, w.Ints(slicing.begin), w.Ints(slicing.size)}, x.type,
                slicing.size);
  }
  const auto [end, open_ends] = slicing.ends();
  return w.Op(ANEURALNETWORKS_STRIDED_SLICE, 2,
              {w.In(0, kReal), w.Ints(slicing.begin), w.Ints(end), w.Ints(slicing.step), w.Int(0),
               w.Int(open_ends), w.Int(0)},
              x.type, slicing.size);
}

void WriteSlices(Writer& w, const Strided& op) {
  const Value x = Source(w, kReal | kInt);
  for (size_t i = 0; i < w.node().outputs.size() && !w.refusal(); ++i) {
    const StridedRead read = w.Check(op.Read(w.inputs(), i));
    const std::optional<Slicing> slicing = AsSlicing(read, x.shape);
    if (!slicing) return w.Refuse(fmt::format("NNAPI cannot rearrange {} in this way", x.role));
    if (read.shape.elements() == 0) return w.Refuse(fmt::format("output {} is empty", i));
    w.Out(Slice(w, x, *slicing), i);
  }
}

}  // namespace

bool WriteMovement(Writer& w) {
  return WriteIf(w, WriteReshape) || WriteIf(w, WriteConcat) || WriteIf(w, WritePad) ||
         WriteIf(w, WriteGather) || WriteIf(w, WriteTranspose) || WriteIf(w, WriteSplit) ||
         WriteIf(w, WriteDepthToSpace) || WriteIf(w, WriteSpaceToDepth) || WriteIf(w, WriteSlices);
}

}  // namespace nnferry::nnapi::vendor
