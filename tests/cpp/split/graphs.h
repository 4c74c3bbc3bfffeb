#pragma once

#include <string_view>

#include "ops/conv.h"
#include "ops/unary.h"
#include "split/fake_device.h"

namespace nnferry::test {

// A node for each letter: 'c' is a convolution, 'C' one of nine times the work, and 't' a tanh.
inline Graph Chain(std::string_view letters) {
  GraphBuilder b;
  TensorId x = b.Input(kFloat32, {1, 6, 6, 64});
  for (const char letter : letters) {
    if (letter == 't') {
      x = b.Add(Unary(UnaryKind::kTanh), {x});
      continue;
    }
    const int64_t taps = letter == 'C' ? 3 : 1;
    const Shape shape{64, taps, taps, 64};
    std::vector<double> weights =
        Decode(DataType::kFloat32, RandomData(kFloat32, shape, b.random()));
    for (double& weight : weights) weight /= static_cast<double>(5 * taps);
    const WindowAxis same{.pad_same = true};
    x = b.Add(Conv({same, same}), {x, b.Constant(kFloat32, shape, weights), kNoTensor});
  }
  return b.Finish({x});
}

inline std::shared_ptr<FakeDevice> DeviceWithoutUnaries() {
  auto device = std::make_shared<FakeDevice>();
  device->refuses = [](const Node& node) { return node.As<Unary>() != nullptr; };
  return device;
}

}  // namespace nnferry::test
