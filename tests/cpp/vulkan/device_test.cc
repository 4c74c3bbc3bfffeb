#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "../base/temporary_folder.h"
#include "devices/cpu/cpu_device.h"
#include "devices/vulkan/plan.h"
#include "ops/binary.h"
#include "ops/conv.h"
#include "ops/gather.h"
#include "ops/mat_mul.h"
#include "ops/softmax.h"
#include "passes/specialise.h"
#include "runtime/execution.h"
#include "runtime/partitioner.h"
#include "runtime/weight_cache.h"
#include "vulkan/target.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;
using testing::HasSubstr;

constexpr int64_t kWidth = 256;
constexpr size_t kWeightBytes = kWidth * kWidth * sizeof(float);

// The weights are the same for every count of rows.
Problem Classifier(int64_t rows = 2) {
  return MakeProblem(
             1,
             [&](Case& c) -> Ids {
               const TensorId weights = c.Random(kFloat32, {kWidth, kWidth});
               const TensorId x = c.Input(kFloat32, {rows, kWidth});
               return {c.Add(Softmax(0.1F), {c.Add(MatMul(false, true), {x, weights, kNoTensor})})};
             })
      .value();
}

std::unique_ptr<Program> Compile(const Device& device, const Problem& problem) {
  WeightCache weights;
  return device.Compile(problem.graph, {}, weights).value();
}

// Runs a model as a user does, through the partitioner and its fallback.
class Model final : public Runner {
 public:
  Model(const Problem& problem, DeviceChoice devices, const Options& options = {})
      : execution_(Compilation::Create(problem.graph, std::move(devices), options).value()) {
    for (const Value& input : problem.inputs) shapes_.push_back(input.shape);
  }

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile) override {
    NNF_TRY(execution_.Prepare(shapes_));
    return execution_.Run(inputs, outputs, profile);
  }

 private:
  Execution execution_;
  Shapes shapes_;
};

DeviceChoice WithFallback(const std::shared_ptr<const Device>& gpu) {
  const std::shared_ptr<const Device> cpu = MakeCpuDevice("").value();
  return {{gpu}, {cpu}, cpu};
}

// The device that gave the right answer.
std::string SolverOf(Model& model, const Problem& problem) {
  Profile profile;
  EXPECT_TRUE(Solves(model, problem, true, &profile));
  return profile.empty() ? "none" : profile.back().device->info().name;
}

TEST(VulkanRun, IsOneSubmissionOfCommandsRecordedOnce) {
  for (const GpuKind kind : {GpuKind::kAsItIs, GpuKind::kWide}) {
    const Problem problem = Classifier();
    const std::unique_ptr<Program> program = Compile(*Gpu(kind), problem);
    const std::unique_ptr<Runner> runner = program->NewRunner().value();
    driver_calls.submissions = driver_calls.recordings = driver_calls.allocated_bytes = 0;
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(Solves(*runner, problem));
    EXPECT_EQ(driver_calls.submissions, 3);
    EXPECT_EQ(driver_calls.recordings, 0);
    EXPECT_EQ(driver_calls.allocated_bytes, 0);
  }
}

TEST(VulkanRun, ThreadsShareAProgram) {
  const Problem problem = Classifier();
  const std::unique_ptr<Program> program = Compile(*Gpu(), problem);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const std::unique_ptr<Runner> runner = program->NewRunner().value();
      for (int run = 0; run < 10; ++run) EXPECT_TRUE(Solves(*runner, problem));
    });
  }
}

TEST(VulkanRun, MoreWorkgroupsThanOneAxisHolds) {
  ExpectSolves(*Gpu(), MakeProblem(1, [](Case& c) -> Ids {
                         // An odd row makes a thread of each element: 66,000 workgroups.
                         const TensorId values = c.Input(Uint8(1, 0), {2, 4099});
                         std::vector<int32_t> rows(2061);
                         for (int32_t& row : rows) row = static_cast<int32_t>(c.Between(0, 1));
                         return {c.Add(Gather(0, 0), {values, c.Ints(rows)})};
                       }).value());
}

TEST(VulkanRun, EveryTileWithItsEdges) {
  static vulkan::Hardware planned;
  const std::shared_ptr<const Device> gpu = OpenWatchedGpu([](vulkan::Hardware& hardware) {
    hardware.lanes = 1;
    hardware.most_sums = 64;
    planned = hardware;
  });
  const Shape tiles[] = {{128, 128}, {128, 64}, {64, 64}, {64, 32},
                         {128, 16},  {64, 4},   {4, 64},  {32, 32}};
  for (const Shape& tile : tiles) {
    const Problem problem = MakeProblem(1, [&](Case& c) -> Ids {
                              const TensorId a = c.Input(kFloat32, {tile[0] - 1, 40});
                              return {c.Add(MatMul(false, false),
                                            {a, c.Random(kFloat32, {40, tile[1] - 1}), kNoTensor})};
                            }).value();
    const vulkan::Constants chosen =
        MakePlan(planned, problem.graph, false)->dispatches.back().constants;
    const int lanes = chosen[vulkan::kLanesId];
    EXPECT_EQ(tile[0], chosen[vulkan::kThreadsId] / lanes * chosen[vulkan::kThreadRowsId]);
    EXPECT_EQ(tile[1], 4 * lanes * chosen[vulkan::kThreadQuadsId]);
    ExpectSolves(*gpu, problem);
  }
}

TEST(VulkanRun, AnIndexOutOfRangeIsAnErrorOfThatRunAlone) {
  for (const GpuKind kind : {GpuKind::kAsItIs, GpuKind::kWide}) {
    Case c(1);
    const TensorId table = c.Constant(kFloat32, {3}, {10, 20, 30});
    Problem problem{.graph = c.Finish({c.Add(Gather(0, 0), {table, c.Input(kInt64, {1})})})};
    ASSERT_TRUE(Specialise(problem.graph, Shapes{{1}}));
    problem.expected = {{{1}, Encode(DataType::kFloat32, {30})}};
    const std::unique_ptr<Program> program = Compile(*Gpu(kind), problem);
    const std::unique_ptr<Runner> runner = program->NewRunner().value();
    for (const double index : {3.0, -1.0, 0x1p32}) {
      problem.inputs = {{{1}, Encode(DataType::kInt64, {index})}};
      EXPECT_THAT(Solves(*runner, problem).message(),
                  HasSubstr("(Gather): an index is outside [3]"));
      problem.inputs = {{{1}, Encode(DataType::kInt64, {2})}};
      EXPECT_TRUE(Solves(*runner, problem));
    }
  }
}

TEST(VulkanWeights, AreUploadedOnceForAllShapesAndFreedWithTheLast) {
  const int before = driver_calls.live_allocations;
  const Problem second = Classifier(3);
  driver_calls.allocated_bytes = 0;
  std::unique_ptr<Program> first = Compile(*Gpu(), Classifier(2));
  EXPECT_GT(driver_calls.allocated_bytes, kWeightBytes);
  driver_calls.allocated_bytes = 0;
  std::unique_ptr<Program> program = Compile(*Gpu(), second);
  EXPECT_LT(driver_calls.allocated_bytes, kWeightBytes / 10);
  first.reset();
  EXPECT_TRUE(Solves(*program->NewRunner().value(), second));
  program.reset();
  EXPECT_EQ(driver_calls.live_allocations, before);
}

TEST(VulkanWeights, ThatDifferInOneValueAreNotShared) {
  const Problem problem = Classifier();
  const std::unique_ptr<Program> program = Compile(*Gpu(), problem);
  Problem changed = problem;
  Buffer& data = changed.graph[changed.graph.nodes[0].inputs[1]].data;
  std::vector<double> weights = Decode(DataType::kFloat32, data);
  weights.back() += 20;
  data = Encode(DataType::kFloat32, weights);
  changed.expected = Interpret(changed.graph, changed.inputs).value();
  EXPECT_FALSE(Solves(*program->NewRunner().value(), changed));
  ExpectSolves(*Gpu(), changed);
}

TEST(VulkanFailure, ExhaustedMemoryFallsBackAtEveryAllocation) {
  const Problem problem = Classifier();
  const int before = driver_calls.live_allocations;
  // The weights, their two stagings, the arena, and the staging of the inputs and outputs.
  constexpr int kAllocations = 5;
  for (int successes = 0; successes <= kAllocations; ++successes) {
    Model model(problem, WithFallback(Gpu(GpuKind::kWide)));
    driver_calls.allocations_left = successes;
    EXPECT_EQ(SolverOf(model, problem), successes < kAllocations ? "cpu" : "vulkan:0");
  }
  driver_calls.allocations_left = -1;
  EXPECT_EQ(driver_calls.live_allocations, before);
}

TEST(VulkanFailure, ALostDeviceFallsBackAndIsReopenedForTheNextModel) {
  const Problem problem = Classifier();
  const std::shared_ptr<const Device> gpu = OpenWatchedGpu([](vulkan::Hardware&) {});
  Model model(problem, WithFallback(gpu));
  EXPECT_EQ(SolverOf(model, problem), "vulkan:0");
  driver_calls.submissions_left = 0;
  EXPECT_EQ(SolverOf(model, problem), "cpu");
  EXPECT_EQ(SolverOf(model, problem), "cpu");

  driver_calls.devices = 0;
  Model next(problem, DeviceChoice{{gpu}});
  EXPECT_EQ(SolverOf(next, problem), "vulkan:0");
  EXPECT_EQ(driver_calls.devices, 1);
  driver_calls.submissions_left = 0;
  EXPECT_THAT(Solves(next, problem).message(), HasSubstr("ErrorDeviceLost"));
}

TEST(VulkanFailure, AChildOfForkFallsBack) {
  const Problem problem = Classifier();
  auto model = std::make_unique<Model>(problem, WithFallback(Gpu()));
  EXPECT_EQ(SolverOf(*model, problem), "vulkan:0");
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    driver_calls.live_allocations = 0;
    const bool fell_back = SolverOf(*model, problem) == "cpu" && !HasFailure();
    model.reset();
    // The parent's objects are still the parent's.
    _exit(fell_back && driver_calls.live_allocations == 0 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(SolverOf(*model, problem), "vulkan:0");
}

TEST(VulkanCache, TheNextProcessGetsThePipelinesAndWritesNothing) {
  const TemporaryFolder folder;
  const Problem problem = Classifier();
  const auto start = [&] {
    Options options;
    options.cache_dir = folder.path();
    Model model(problem, DeviceChoice{{OpenWatchedGpu([](vulkan::Hardware&) {})}}, options);
    driver_calls.cache_bytes_given = 0;
    EXPECT_TRUE(Solves(model, problem));
    std::vector<std::filesystem::file_time_type> times;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) times.push_back(entry.last_write_time());
    }
    return times;
  };
  const auto written = start();
  EXPECT_EQ(written.size(), 1);
  EXPECT_EQ(driver_calls.cache_bytes_given, 0);
  EXPECT_EQ(start(), written);
  EXPECT_GT(driver_calls.cache_bytes_given, 0);
}

TEST(VulkanCost, KeepsASmallModelOnTheCpuAndTakesALargeOne) {
  const std::shared_ptr<const Device> gpu = OpenWatchedGpu([](vulkan::Hardware& hardware) {
    hardware = {.lanes = 4096,
                .hertz = 1.3e9,
                .bytes_per_second = 250e9,
                .dispatch_seconds = 4e-6,
                .launch_seconds = 100e-6};
  });
  const auto choice_for = [&](int64_t side, int64_t channels) {
    Case c(1);
    const Shape shape{1, side, side, channels};
    TensorId x = c.Input(kFloat32, shape);
    const TensorId filter = c.Random(kFloat32, {channels, 3, 3, channels});
    for (int i = 0; i < 8; ++i) x = c.Add(Conv({}), {x, filter, kNoTensor});
    Graph graph = c.Finish({x});
    EXPECT_TRUE(Specialise(graph, Shapes{shape}));
    const std::shared_ptr<const Device> cpu = MakeCpuDevice("").value();
    Options options;
    options.num_threads = 1;
    const Partitioning parts = PartitionGraph(graph, {{}, {cpu, gpu}, cpu}, options).value();
    return parts.parts.size() == 1 ? parts.parts[0].device->info().name : "several";
  };
  EXPECT_EQ(choice_for(20, 8), "cpu");
  EXPECT_EQ(choice_for(64, 128), "vulkan:0");
}

// Two convolutions with a depthwise one between them, on tensors large enough to be halved.
Ids Bottleneck(Case& c) {
  const int64_t channels = c.OneOf({28, 32, 35});
  const Window same{{.pad_same = true}, {.pad_same = true}};
  const TensorId x = c.Input(kFloat32, {1, 16, 16, channels});
  TensorId y = x;
  for (const Shape& filter : {Shape{channels, 3, 3, channels}, Shape{channels, 3, 3, 1},
                              Shape{channels, 1, 1, channels}}) {
    const auto [weights, bias, type] = c.Weights(y, filter);
    y = c.Add(Conv(same), {y, weights, bias}, type);
  }
  return {c.Add(Binary(Binary::Kind::kAdd), {x, y})};
}

Options AllowingFp16() {
  Options options;
  options.allow_fp16 = true;
  return options;
}

TEST(VulkanFloat16, IsUsedWhenAllowedAndKeepsNnapisTolerance) {
  const std::shared_ptr<const Device> storage_only =
      OpenWatchedGpu([](vulkan::Hardware& hardware) { hardware.has_float16 = false; });
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    Problem problem = MakeProblem(seed, [](Case& c) { return Bottleneck(c); }).value();
    problem.tolerance = 5 * 0x1p-10;
    const bool has_arithmetic = seed < 4;
    const Device& device = has_arithmetic ? *Gpu(static_cast<GpuKind>(seed % 3)) : *storage_only;
    Profile profile;
    ExpectSolves(device, problem, AllowingFp16(), &profile);
    ASSERT_FALSE(profile.empty());
    EXPECT_EQ(profile.front().kernel, has_arithmetic ? "gemm_halves" : "gemm_floats");

    WeightCache weights;
    const auto program = device.Compile(problem.graph, AllowingFp16(), weights).value();
    problem.tolerance = 1e-5;
    EXPECT_FALSE(Solves(*program->NewRunner().value(), problem));
  }
}

// Attention adds -1e9 to what it masks, and a row of infinities would have no softmax.
TEST(VulkanFloat16, LargeValuesStayFinite) {
  ExpectSolves(*Gpu(),
               MakeProblem(1,
                           [](Case& c) -> Ids {
                             const TensorId masked = c.Add(
                                 Binary(Binary::Kind::kAdd),
                                 {c.Input(kFloat32, {64, 64}), c.Constant(kFloat32, {}, {-1e9})});
                             return {c.Add(Softmax(1), {masked})};
                           })
                   .value(),
               AllowingFp16());
}

}  // namespace
}  // namespace nnferry::test
