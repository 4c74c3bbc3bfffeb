#pragma once

#include <initializer_list>
#include <optional>

#include "ops/arithmetic.h"
#include "ops/window.h"
#include "support/graph_builder.h"

namespace nnferry::test {

// A graph under construction, with seeded choices for its parameters.
class Case : public GraphBuilder {
 public:
  explicit Case(uint32_t seed) : GraphBuilder(seed) {}

  // From `least` to `most`, inclusive.
  int64_t Between(int64_t least, int64_t most);
  bool Chance(double probability = 0.5);
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, std::ssize(choices) - 1)];
  }

  // Counts on either side of every vector and panel width.
  int64_t Channels();
  Clamp AnyClamp();
  WindowAxis AnyAxis(int64_t taps, int64_t most_stride, int64_t most_dilation);
  // float32, int8 or uint8.
  DataType AnyDataType();
  // A type that holds about [-reach, reach].
  TensorType Activation(DataType data_type, float reach = 1);

  // The filter, the bias or kNoTensor, and the output's type, for a product on `input` whose filter
  // has output channels along `axis`. Float inputs get int8 weights if `dynamic_range`.
  struct Product {
    TensorId filter;
    TensorId bias;
    TensorType output;
  };
  Product Weights(TensorId input, const Shape& filter, int axis = 0, bool dynamic_range = false);

  const TensorType& type(TensorId id) { return graph()[id].type; }

  // Fills every input with this byte instead of noise.
  std::optional<uint8_t> input_fill;
  // Of the range of a float output.
  double tolerance = 1e-5;
};

}  // namespace nnferry::test
