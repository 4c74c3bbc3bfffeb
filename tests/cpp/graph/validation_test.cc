#include "ops/unary.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

std::string Verdict(const Tensor& tensor) { return MessageOf(Validate(tensor)); }

TEST(Tensor, ChecksItsQuantisation) {
  EXPECT_EQ(Verdict({.type = TensorType::Quantized(DataType::kFloat32, 1, 0)}),
            "float32 cannot be quantised");
  EXPECT_EQ(Verdict({.type = {DataType::kInt8, {{1, 2}, {0}}}}), "2 scales have 1 zero points");
  EXPECT_EQ(Verdict({.type = Int8(0, 0)}), "scale 0 is not valid");
  EXPECT_EQ(Verdict({.type = Int8(NAN, 0)}), "scale nan is not valid");
  EXPECT_EQ(Verdict({.type = Int8(1, 128)}), "zero point 128 is outside int8");
  const TensorType channels = PerChannel(DataType::kInt8, {1, 0}, 1);
  EXPECT_EQ(Verdict({.type = channels, .shape = Shape{3, 2}}), "accepted");
  EXPECT_EQ(Verdict({.type = channels, .shape = Shape{2}}), "2 scales do not match axis 1 of [2]");
}

TEST(Tensor, ChecksAConstantsData) {
  const Buffer data = Encode(DataType::kFloat32, {1, 2});
  EXPECT_EQ(Verdict({.shape = Shape{2}, .data = data}), "accepted");
  EXPECT_EQ(Verdict({.data = data}), "a constant has no shape");
  EXPECT_EQ(Verdict({.shape = Shape{3}, .data = data}), "float32 [3] takes 12 bytes, but has 8");
  EXPECT_EQ(Verdict({.shape = Shape{1}, .data = data.Slice(1, 4)}),
            "its data is not aligned for float32");
}

// Tensor 0 is the input, and two nodes write tensors 1 and 2.
class Chain : public testing::Test {
 protected:
  Chain() {
    GraphBuilder builder;
    const Unary negate(Unary::Kind::kNegate);
    graph_ = builder.Finish(
        {builder.Add(negate, {builder.Add(negate, {builder.Input(kFloat32, {2})})})});
  }

  std::string Verdict() const { return MessageOf(Validate(graph_)); }

  Graph graph_;
};

TEST_F(Chain, MayGiveAnyTensorAsAnOutput) {
  graph_.outputs = {2, 2, 0, graph_.AddConstant(kInt32, {}, Encode(DataType::kInt32, {1}))};
  EXPECT_EQ(Verdict(), "accepted");
}

TEST_F(Chain, NeedsItsTensors) {
  graph_.nodes[1].inputs = {3};
  EXPECT_EQ(Verdict(), "node 1 (Negate): there is no tensor 3");
}

TEST_F(Chain, NeedsItsNodesInOrder) {
  std::swap(graph_.nodes[0], graph_.nodes[1]);
  graph_[1].name = "middle";
  EXPECT_EQ(Verdict(), "node 1 (Negate): tensor 'middle' is read before it is written");
}

TEST_F(Chain, WritesEachTensorOnce) {
  graph_.nodes[1].outputs = {0};
  EXPECT_EQ(Verdict(), "node 1 (Negate): tensor 0 is written twice, or is a constant");
}

TEST_F(Chain, WritesItsOutputs) {
  graph_.nodes.pop_back();
  EXPECT_EQ(Verdict(), "tensor 2 is read before it is written");
}

TEST_F(Chain, KeepsVariablesOfOneShapeAndType) {
  graph_.inputs.clear();
  graph_.variables = {{.current = 0, .next = 2}};
  EXPECT_EQ(Verdict(), "accepted");
  graph_.variables[0].initial = Encode(DataType::kFloat32, {1});
  EXPECT_EQ(Verdict(), "variable tensor 0 needs one fixed shape and type");
}

}  // namespace
}  // namespace nnferry::test
