// Planning needs no driver, so these tests are of GPUs that the machine does not have.
#include "devices/vulkan/plan.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "devices/suite.h"
#include "devices/vulkan/index_maps.h"
#include "devices/vulkan/schedule.h"
#include "devices/vulkan/tiling.h"
#include "ops/binary.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/pool.h"
#include "ops/reshape.h"
#include "ops/unary.h"
#include "passes/specialise.h"

namespace nnferry::vulkan {
namespace {

using test::Case;
using test::kFloat32;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Hardware kDesktop{.most_threads = 1024,
                            .shared_bytes = 48 << 10,
                            .lanes = 4096,
                            .most_sums = 64,
                            .hertz = 1.3e9,
                            .bytes_per_second = 250e9,
                            .dispatch_seconds = 4e-6};

Graph Specialised(Case& c, const std::vector<TensorId>& outputs) {
  Graph graph = c.Finish(outputs);
  Shapes shapes;
  for (const TensorId id : graph.inputs) shapes.push_back(graph[id].shape.value());
  EXPECT_TRUE(Validate(graph) && Specialise(graph, shapes));
  return graph;
}

std::vector<std::string> KernelsOf(const Plan& plan) {
  std::vector<std::string> kernels;
  for (const Dispatch& dispatch : plan.dispatches) {
    if (!plan.RunsOnce(dispatch)) kernels.push_back(dispatch.operation.kernel);
  }
  return kernels;
}

TEST(VulkanAxis, DividesAsTheShaderDoes) {
  EXPECT_TRUE(rc::check([](uint32_t any_size, uint32_t any_index, uint8_t bits) {
    const uint32_t size = (any_size >> 2 >> bits % 30) + 1;
    const Axis axis = AxisOf(size);
    const uint32_t last_multiple = 0x7fffffff / size * size;
    for (const uint32_t index : {any_index >> 1, 0x7fffffffU, last_multiple, last_multiple - 1}) {
      const auto high =
          static_cast<uint32_t>(uint64_t{index} * static_cast<uint32_t>(axis.magic) >> 32);
      RC_ASSERT(((high + index) >> axis.shift) == index / size);
    }
  }));
}

TEST(VulkanTiling, KeepsWithinTheLeastLimitsAndCoversTheDepth) {
  EXPECT_TRUE(rc::check([](uint16_t rows, uint8_t columns, uint16_t units) {
    const Hardware least{.most_sums = 64};
    const Tiling tiling = ChooseTiling(least, {1, rows + 1, 8 * columns + 1, units + 1, 4, 1});
    RC_ASSERT(tiling.row_threads * tiling.lanes <= least.most_threads);
    RC_ASSERT(tiling.split_units % tiling.step_units == 0);
    RC_ASSERT(tiling.splits * tiling.split_units > units);
    RC_ASSERT((tiling.splits - 1) * tiling.split_units <= units);
  }));
}

TEST(VulkanTiling, SplitsOnlyALayerThatCannotFillTheGpu) {
  EXPECT_GT(ChooseTiling(kDesktop, {1, 7 * 7, 512, 9 * 512 / 4, 4, 1}).splits, 1);
  const Tiling large = ChooseTiling(kDesktop, {1, 256 * 256, 512, 9 * 512 / 4, 4, 1});
  EXPECT_EQ(large.splits, 1);
  EXPECT_EQ(large.rows() * large.columns(), 128 * 128);
}

TEST(VulkanPlan, ElementwiseNodesBecomeAnEpilogueAlsoAcrossReshapes) {
  Case c(1);
  const TensorId x = c.Input(kFloat32, {4096, 16});
  TensorId y = c.Add(MatMul(false, true), {x, c.Random(kFloat32, {16, 16}), kNoTensor});
  y = c.Add(Binary(Binary::Kind::kAdd), {x, y});
  y = c.Add(Unary(Unary::Kind::kGelu), {c.Add(Reshape(), {y, c.Ints({-1})})});
  EXPECT_THAT(KernelsOf(MakePlan(kDesktop, Specialised(c, {y}), false).value()),
              ElementsAre("gemm_floats + Add + Gelu"));
}

TEST(VulkanSchedule, BranchesShareAWaveAndLayersShareMemory) {
  Case c(1);
  const WindowAxis same{.pad_same = true};
  const Pool pool(Pool::Kind::kMax, 3, 3, {same, same});
  TensorId x = c.Input(kFloat32, {1, 16, 16, 16});
  for (int i = 0; i < 4; ++i) x = c.Add(pool, {x});
  const Plan plan =
      MakePlan(kDesktop, Specialised(c, {c.Add(pool, {x}), c.Add(pool, {x})}), false).value();
  const Schedule schedule = MakeSchedule(plan, [](int64_t bytes) { return bytes; });
  EXPECT_THAT(schedule.waves, ElementsAre(1, 2, 3, 4, 5, 5));
  EXPECT_EQ(schedule.arena_bytes, 3 * 16 * 16 * 16 * 4);
}

std::string RefusalOf(Case& c, TensorId output) {
  const Graph graph = Specialised(c, {output});
  const Result<double> seconds = EstimateSeconds(kDesktop, graph, graph.nodes.back());
  return seconds ? "accepted" : seconds.error().message;
}

TEST(VulkanEstimate, RefusalsNameTheirCause) {
  Case c(1);
  const auto binary = [&](Binary::Kind kind, const TensorType& type, const Shape& shape) {
    return RefusalOf(c, c.Add(Binary(kind), {c.Input(type, shape), c.Input(type, shape)}));
  };
  EXPECT_THAT(binary(Binary::Kind::kAdd, test::kInt64, {4}), HasSubstr("input 0 is int64"));
  EXPECT_THAT(binary(Binary::Kind::kDivide, test::kInt32, {4}), HasSubstr("may be zero"));
  EXPECT_THAT(binary(Binary::Kind::kPower, kFloat32, {4}), HasSubstr("no shader for Power"));
  EXPECT_THAT(binary(Binary::Kind::kAdd, kFloat32, {1 << 26}),
              HasSubstr("input 0 has 268435456 bytes"));
  const TensorId integers = c.Input(test::kInt32, {2, 2});
  EXPECT_THAT(RefusalOf(c, c.Add(MatMul(false, false), {integers, integers, kNoTensor})),
              HasSubstr("input 0 is int32"));
  const Pool wide(Pool::Kind::kMax, 300, 300, {});
  EXPECT_THAT(RefusalOf(c, c.Add(wide, {c.Input(kFloat32, {1, 301, 301, 1})})),
              HasSubstr("would loop"));
  const WindowAxis far{.stride = 1 << 30, .pad_before = kMaxElements};
  EXPECT_THAT(RefusalOf(c, c.Add(Conv({far, {}}), {c.Input(kFloat32, {1, 2, 2, 2}),
                                                   c.Random(kFloat32, {2, 1, 1, 2}), kNoTensor})),
              HasSubstr("the windows span"));
}

}  // namespace
}  // namespace nnferry::vulkan
