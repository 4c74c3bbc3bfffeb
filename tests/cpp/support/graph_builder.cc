#include "support/graph_builder.h"

#include <fp16.h>

#include "ops/elements.h"

namespace nnferry::test {
namespace {

double RandomNumber(DataType type, std::mt19937& random) {
  const auto between = [&](int least, int greatest) {
    return std::uniform_int_distribution(least, greatest)(random);
  };
  switch (type) {
    case DataType::kFloat32:
    case DataType::kFloat16:
      return std::uniform_real_distribution(-1.0F, 1.0F)(random);
    case DataType::kInt8:
      return between(-128, 127);
    case DataType::kUint8:
      return between(0, 255);
    case DataType::kInt16:
      return between(-32768, 32767);
    case DataType::kBool:
      return between(0, 1);
    default:
      return between(-1000, 1000);
  }
}

}  // namespace

TensorType PerChannel(DataType data_type, std::vector<float> scales, int axis) {
  std::vector<int32_t> zero_points(scales.size());
  return {data_type, {std::move(scales), std::move(zero_points), axis}};
}

Buffer RandomData(const TensorType& type, const Shape& shape, std::mt19937& random) {
  std::vector<double> numbers(shape.elements());
  for (double& number : numbers) number = RandomNumber(type.data_type, random);
  return Encode(type.data_type, numbers);
}

Buffer Encode(DataType type, const std::vector<double>& numbers) {
  Storage storage(numbers.size() * SizeOf(type));
  if (type == DataType::kFloat16) {
    std::transform(numbers.begin(), numbers.end(), storage.as<uint16_t>(),
                   fp16_ieee_from_fp32_value);
  } else {
    VisitNumber(type,
                [&]<typename T>(T) { std::copy(numbers.begin(), numbers.end(), storage.as<T>()); });
  }
  return Buffer(std::move(storage));
}

std::vector<double> Decode(DataType type, const Buffer& data) {
  std::vector<double> numbers;
  if (type == DataType::kFloat16) {
    for (const uint16_t half : data.as<uint16_t>())
      numbers.push_back(fp16_ieee_to_fp32_value(half));
  } else {
    VisitNumber(type,
                [&]<typename T>(T) { numbers.assign(data.as<T>().begin(), data.as<T>().end()); });
  }
  return numbers;
}

TensorId GraphBuilder::Input(const TensorType& type, const Shape& shape) {
  graph_.inputs.push_back(graph_.Add({.type = type, .shape = shape}));
  return graph_.inputs.back();
}

TensorId GraphBuilder::Constant(const TensorType& type, const Shape& shape,
                                const std::vector<double>& numbers) {
  return graph_.AddConstant(type, shape, Encode(type.data_type, numbers));
}

TensorId GraphBuilder::Ints(const std::vector<int32_t>& list) {
  return graph_.AddConstant(kInt32, {std::ssize(list)}, Buffer::CopyOf(list));
}

TensorId GraphBuilder::Random(const TensorType& type, const Shape& shape) {
  return graph_.AddConstant(type, shape, RandomData(type, shape, random_));
}

std::vector<TensorId> GraphBuilder::AddNode(std::shared_ptr<const Op> op,
                                            const std::vector<TensorId>& inputs,
                                            const std::vector<TensorType>& outputs) {
  Node node{.inputs = inputs,
            .label = fmt::format("node {} ({})", graph_.nodes.size(), op->name())};
  node.op = std::move(op);
  for (const TensorType& type : outputs) node.outputs.push_back(graph_.Add({.type = type}));
  graph_.nodes.push_back(std::move(node));
  return graph_.nodes.back().outputs;
}

Graph GraphBuilder::Finish(const std::vector<TensorId>& outputs) const {
  Graph graph = graph_;
  graph.outputs = outputs;
  return graph;
}

}  // namespace nnferry::test
