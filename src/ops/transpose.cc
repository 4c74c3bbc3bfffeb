#include "ops/transpose.h"

#include "ops/operands.h"

namespace nnferry {
namespace {

StridedRead Permute(const Shape& input, const Shape& axes) {
  const Shape strides = input.Strides();
  StridedRead read;
  for (const int64_t axis : axes) {
    read.shape.push_back(input[static_cast<int>(axis)]);
    read.strides.push_back(strides[static_cast<int>(axis)]);
  }
  return read;
}

// Depth and space trade places when an image is factored into six axes and two of them swap.
StridedRead SwapThirdAndFourth(const Shape& factors) {
  return Permute(factors, {0, 1, 3, 2, 4, 5});
}

}  // namespace

Result<StridedRead> Transpose::Read(Inputs inputs, size_t /*output*/) const {
  const int rank = inputs[0].shape.rank();
  const Shape given = NNF_TRY(ReadIndices("the permutation", inputs[1], rank));
  Shape axes;
  for (const int64_t entry : given) {
    const int axis = NNF_TRY(ResolveAxis(entry, rank));
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      return Invalid("the permutation {} repeats axis {}", given, axis);
    }
    axes.push_back(axis);
  }
  return Permute(inputs[0].shape, axes);
}

std::string_view Transpose::name() const { return "Transpose"; }

Status Transpose::Check(Types inputs, Types outputs) const {
  return CheckOperands(inputs, outputs, 2, 1);
}

Result<Shapes> Transpose::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Read(inputs, 0)).shape};
}

Result<StridedRead> DepthToSpace::Read(Inputs inputs, size_t /*output*/) const {
  const Shape& image = inputs[0].shape;
  return SwapThirdAndFourth(
      {image[0], image[1], image[2], block, block, image[3] / (block * block)});
}

std::string_view DepthToSpace::name() const { return "DepthToSpace"; }

Status DepthToSpace::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckSize("the block size", block, 1));
  return CheckOperands(inputs, outputs, 1, 1);
}

Result<Shapes> DepthToSpace::InferShapes(Inputs inputs) const {
  const Shape& image = inputs[0].shape;
  NNF_TRY(CheckRank("the image", image, 4));
  if (image[3] % (block * block) != 0) {
    return Invalid("{} channels do not fill blocks of {} by {}", image[3], block, block);
  }
  return Shapes{{image[0], image[1] * block, image[2] * block, image[3] / (block * block)}};
}

Result<StridedRead> SpaceToDepth::Read(Inputs inputs, size_t /*output*/) const {
  const Shape& image = inputs[0].shape;
  return SwapThirdAndFourth({image[0], image[1] / block, block, image[2] / block, block, image[3]});
}

std::string_view SpaceToDepth::name() const { return "SpaceToDepth"; }

Status SpaceToDepth::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckSize("the block size", block, 1));
  NNF_TRY(CheckSize("the block's area", block * block, 1));
  return CheckOperands(inputs, outputs, 1, 1);
}

Result<Shapes> SpaceToDepth::InferShapes(Inputs inputs) const {
  const Shape& image = inputs[0].shape;
  NNF_TRY(CheckRank("the image", image, 4));
  if (image[1] % block != 0 || image[2] % block != 0) {
    return Invalid("the image {} does not divide into blocks of {} by {}", image, block, block);
  }
  return Shapes{{image[0], image[1] / block, image[2] / block, image[3] * block * block}};
}

}  // namespace nnferry
