#include "devices/suite.h"
#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/conv.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/split.h"
#include "ops/unary.h"

namespace nnferry::test {
namespace {

// Grows a random network out of the blocks that real ones have. Fusion, views and windows arise
// only between nodes, so single operators cannot test them.
class Network {
 public:
  explicit Network(Case& c) : c_(c), data_type_(c.AnyDataType()) {
    const Shape shape{c.OneOf({1, 1, 2}), c.Between(4, 30), c.Between(4, 30),
                      c.OneOf({3, 8, 16, 24})};
    images_.push_back({c.Input(c.Activation(data_type_), shape), shape});
  }

  std::vector<TensorId> Build() {
    for (int64_t count = c_.Between(3, 12); count > 0; --count) images_.push_back(Grow());
    std::vector<TensorId> outputs = {images_.back().id};
    while (c_.Chance(0.3)) outputs.push_back(Earlier().id);
    return outputs;
  }

 private:
  struct Image {
    TensorId id;
    Shape shape;
  };

  Image Earlier() { return images_[c_.Between(0, std::ssize(images_) - 1)]; }
  TensorType AnyType() { return c_.Activation(data_type_, 2); }

  // Another image of x's size, or x itself.
  Image Peer(const Image& x, bool same_channels) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      const Image other = Earlier();
      if (other.shape[1] == x.shape[1] && other.shape[2] == x.shape[2] &&
          (!same_channels || other.shape[3] == x.shape[3])) {
        return other;
      }
    }
    return x;
  }

  Image Grow() {
    const Image x = c_.Chance(0.85) ? images_.back() : Earlier();
    switch (c_.Between(0, 13)) {
      case 0:
      case 1:
        return Convolve(x, {c_.OneOf({8, 16, 20, 24, 48}), 1, 1, x.shape[3]});
      case 2:
        return Convolve(x, {c_.OneOf({8, 16, 20}), 3, 3, x.shape[3]});
      case 3:
      case 4:
        return Convolve(x, {x.shape[3], 3, 3, 1});
      case 5:
        return Activate(x);
      case 6:
      case 7:
        return {
            c_.Add(Binary(Binary::Kind::kAdd, c_.AnyClamp()), {Peer(x, true).id, x.id}, AnyType()),
            x.shape};
      case 8:
        return Join({x, Peer(x, false)});
      case 9:
        return SplitAndRejoin(x);
      case 10:
        return Excite(x);
      case 11:
        return Rescale(x);
      case 12:
        return Convolve(Padded(x), {16, 3, 3, x.shape[3]});
      default:
        return Flatten(x);
    }
  }

  Image Convolve(const Image& x, const Shape& filter) {
    const WindowAxis axis{.stride = c_.OneOf({1, 1, 1, 1, 2}), .pad_same = true};
    const auto [weights, bias, output] = c_.Weights(x.id, filter);
    const Conv op({axis, axis}, c_.AnyClamp());
    const ConvGeometry geometry = op.Geometry(x.shape, filter).value();
    // Keeps float values near 1, where a clamp hides no cancellation.
    const TensorId scaled =
        data_type_ != DataType::kFloat32
            ? weights
            : c_.Add(Binary(Binary::Kind::kMultiply), {weights, c_.Constant(kFloat32, {}, {0.2})});
    return {c_.Add(op, {x.id, scaled, bias}, output),
            {x.shape[0], geometry.y.output, geometry.x.output, filter[0]}};
  }

  Image Activate(const Image& x) {
    using Kind = Unary::Kind;
    const Kind kind = c_.OneOf({Kind::kIdentity, Kind::kHardSwish, Kind::kLogistic});
    const TensorId y = c_.Add(Unary(kind, kind == Kind::kIdentity ? c_.AnyClamp() : Clamp{}),
                              {x.id}, c_.Chance() ? c_.type(x.id) : AnyType());
    return {kind == Kind::kLogistic ? c_.Add(Binary(Binary::Kind::kMultiply), {x.id, y}) : y,
            x.shape};
  }

  Image Join(const std::vector<Image>& parts) {
    Image joined{kNoTensor, parts[0].shape};
    joined.shape[3] = 0;
    std::vector<TensorId> ids;
    for (const Image& part : parts) {
      ids.push_back(part.id);
      joined.shape[3] += part.shape[3];
    }
    joined.id = c_.Add(Concat(-1), ids);
    return joined;
  }

  Image SplitAndRejoin(const Image& x) {
    if (x.shape[3] % 2 != 0) return x;
    Shape half = x.shape;
    half[3] /= 2;
    const TensorType type = c_.type(x.id);
    const std::vector<TensorId> ids =
        c_.AddNode(std::make_shared<Split>(2), {x.id, c_.Ints({3})}, {type, type});
    const Image second{ids[1], half};
    images_.push_back(second);
    return c_.Chance() ? second : Join({{ids[0], half}, second, Activate(second)});
  }

  Image Excite(const Image& x) {
    const TensorId mean = c_.Add(Reduce(Reduce::Kind::kMean, true), {x.id, c_.Ints({1, 2})});
    return {c_.Add(Binary(Binary::Kind::kMultiply), {mean, x.id}, AnyType()), x.shape};
  }

  Image Rescale(const Image& x) {
    if (c_.Chance()) {
      const WindowAxis axis{.pad_same = true};
      return {c_.Add(Pool(c_.OneOf({Pool::Kind::kMax, Pool::Kind::kAverage}), 3, 3, {axis, axis}),
                     {x.id}),
              x.shape};
    }
    const Shape like = Earlier().shape;
    const Resize op(c_.OneOf({Resize::Kind::kBilinear, Resize::Kind::kNearest}), false, true);
    return {
        c_.Add(op, {x.id, c_.Ints({static_cast<int32_t>(like[1]), static_cast<int32_t>(like[2])})}),
        {x.shape[0], like[1], like[2], x.shape[3]}};
  }

  Image Padded(const Image& x) {
    return {c_.Add(Pad(), {x.id, c_.Constant(kInt32, {4, 2}, {0, 0, 1, 2, 0, 1, 0, 0}), kNoTensor}),
            {x.shape[0], x.shape[1] + 3, x.shape[2] + 1, x.shape[3]}};
  }

  // Two images as lists of pixels, end to end, as detectors join their heads.
  Image Flatten(const Image& x) {
    const Image other = Peer(x, true);
    const TensorId dims =
        c_.Ints({static_cast<int32_t>(x.shape[0]), -1, static_cast<int32_t>(x.shape[2]),
                 static_cast<int32_t>(x.shape[3])});
    Shape shape = x.shape;
    shape[1] *= 2;
    return {
        c_.Add(Concat(1), {c_.Add(Reshape(), {x.id, dims}), c_.Add(Reshape(), {other.id, dims})}),
        shape};
  }

  Case& c_;
  DataType data_type_;
  std::vector<Image> images_;
};

TEST(Network, RandomGraphsMatchTheReference) {
  ExpectMatchesReference(400, [](Case& c) {
    // Rounding errors add up over a dozen layers.
    c.tolerance = 1e-4;
    return Network(c).Build();
  });
}

}  // namespace

}  // namespace nnferry::test
