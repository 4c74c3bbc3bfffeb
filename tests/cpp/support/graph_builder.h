#pragma once

#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace nnferry::test {

inline const TensorType kFloat32{DataType::kFloat32};
inline const TensorType kInt32{DataType::kInt32};
inline const TensorType kInt64{DataType::kInt64};
inline const TensorType kBool{DataType::kBool};

inline TensorType Int8(float scale, int32_t zero_point) {
  return TensorType::Quantized(DataType::kInt8, scale, zero_point);
}
inline TensorType Uint8(float scale, int32_t zero_point) {
  return TensorType::Quantized(DataType::kUint8, scale, zero_point);
}
// With zero points of 0.
TensorType PerChannel(DataType data_type, std::vector<float> scales, int axis = 0);

// Floats in [-1, 1], bools, int32 and int64 in [-1000, 1000], and any value of a narrower integer.
Buffer RandomData(const TensorType& type, const Shape& shape, std::mt19937& random);

// Stored values of any type from numbers, and back.
Buffer Encode(DataType type, const std::vector<double>& numbers);
std::vector<double> Decode(DataType type, const Buffer& data);

// Builds a graph as a front end would: only inputs and constants have shapes. It checks nothing.
class GraphBuilder {
 public:
  explicit GraphBuilder(uint32_t seed = 1) : random_(seed) {}

  TensorId Input(const TensorType& type, const Shape& shape);

  // Constants, from their stored values.
  TensorId Constant(const TensorType& type, const Shape& shape, const std::vector<double>& numbers);
  TensorId Ints(const std::vector<int32_t>& list);
  TensorId Random(const TensorType& type, const Shape& shape);

  // Adds a node with one output, which has the type of input 0 unless one is given.
  template <typename Operator>
  TensorId Add(Operator op, const std::vector<TensorId>& inputs, const TensorType& output) {
    return AddNode(std::make_shared<Operator>(std::move(op)), inputs, {output}).front();
  }
  template <typename Operator>
  TensorId Add(Operator op, const std::vector<TensorId>& inputs) {
    return Add(std::move(op), inputs, graph_[inputs.front()].type);
  }
  // Labels the node "node <index> (<name>)".
  std::vector<TensorId> AddNode(std::shared_ptr<const Op> op, const std::vector<TensorId>& inputs,
                                const std::vector<TensorType>& outputs);

  Graph Finish(const std::vector<TensorId>& outputs) const;

  Graph& graph() { return graph_; }
  std::mt19937& random() { return random_; }

 private:
  Graph graph_;
  std::mt19937 random_;
};

}  // namespace nnferry::test
