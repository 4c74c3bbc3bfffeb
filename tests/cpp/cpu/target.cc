// Runs the shared suite on each instruction set here, with several thread counts and cache sizes.
#include <atomic>
#include <map>
#include <set>

#include "devices/cpu/compile.h"
#include "devices/cpu/isa.h"
#include "devices/suite.h"

namespace nnferry::test {
namespace {

using cpu::Kernels;

// Arm's dot product of bytes is too fast for it to pay.
#if defined(__x86_64__)
constexpr std::string_view kWinogradOnBytes = "winograd_input";
constexpr std::string_view kPairingOnBytes = "prepare_rows";
#else
constexpr std::string_view kWinogradOnBytes = "gemm";
constexpr std::string_view kPairingOnBytes = "gemm";
#endif

// Any node could pass through its plain evaluation, so these must run in some case of each test.
const std::map<std::string, std::vector<std::string_view>> kKernelsOfTests = {
    {"Unary.FloatFunctionsAreAccurate", {"unary"}},
    {"Unary.QuantisedChainsBecomeTables", {"lookup"}},
    {"Convert.BetweenFloatsAndBytes", {"quantize", "dequantize"}},
    {"Binary.AnyBroadcast", {"binary"}},
    {"Elementwise.NanAndInfinityFollowTheReference", {"binary", "quantize"}},
    {"Softmax.FloatAndQuantised", {"softmax", "softmax_bytes"}},
    {"LayerNorm.AnyWidth", {"layer_norm"}},
    {"Movement.Transposes", {"transpose", "copy"}},
    {"Movement.SlicesWithAnySteps", {"copy"}},
    {"Movement.JoinsAlongAnyAxis", {"copy"}},
    {"Movement.Pads", {"copy"}},
    {"Network.RandomGraphsMatchTheReference",
     {"gemm", "depthwise", "winograd_input", "binary", "lookup", "pool"}},
    {"Conv.Pointwise", {"gemm", "row_sums"}},
    {"Conv.AnyWindowAndGroups", {"gemm", "row_sums"}},
    {"Conv.AlongOneAxis", {"gemm"}},
    {"Conv.DynamicRange", {"gemm", "range", "quantize"}},
    {"Conv.PaddingWiderThanTheFilter", {"gemm", "depthwise"}},
    {"Conv.StridesFarPastTheImage", {"gemm", "depthwise"}},
    {"Conv.Winograd", {"winograd_input"}},
    {"Conv.IntegerWinograd", {kWinogradOnBytes}},
    {"Conv.IntegerWinogradIsNotUsedPastItsRange", {kWinogradOnBytes}},
    {"Conv.FewInputChannels", {"gemm", "row_sums"}},
    {"Conv.RectifiedAtTheLimitsOfItsBias", {"gemm", "depthwise"}},
    {"FastProduct.PairedWithAnyWindowAndEpilogue", {"prepare_rows"}},
    {"FastProduct.IntegerWinogradAtItsExtremes", {kPairingOnBytes}},
    {"Depthwise.CommonFilters", {"depthwise"}},
    {"Depthwise.AnyFilterAndMultiplier", {"depthwise"}},
    {"Conv.ExtremeValuesAreExact", {"gemm", "depthwise"}},
    {"TransposeConv.AnyStrideAndPadding", {"gemm"}},
    {"MatMul.ConstantMatrix", {"gemm", "range"}},
    {"MatMul.ComputedAndBatchedOperands", {"gemm", "row_sums", "transpose"}},
    {"WideProduct.Convolutions", {"gemm", "wide_depthwise", "requantize_wide"}},
    {"WideProduct.LongSums", {"gemm", "requantize_wide"}},
    {"BlockwiseMatMul.AnyBlocks", {"nibble_gemm"}},
    {"Pool.AnyWindow", {"pool", "reduce_columns"}},
    {"Reduce.AnyAxes", {"reduce_columns", "reduce_rows"}},
    {"ArgReduce.AnyAxis", {"locate_in_columns", "locate_in_rows"}},
    {"Reduce.SkipsNanAndKeepsInfinity", {"locate_in_columns", "locate_in_rows"}},
    {"Pool.AfterItsImagesAreRegrouped", {"pool"}},
    {"Resize.UpAndDown", {"blend_rows", "copy"}},
};

std::string NameOf(const testing::TestInfo& test) {
  return fmt::format("{}.{}", test.test_suite_name(), test.name());
}

// A table of kernels that notes which of them run.
class Spy {
 public:
  explicit Spy(const Kernels& real) : table_(real) {
    real_kernels = &real;
#define WATCH(kernel) Watch<&Kernels::kernel>(#kernel)
    WATCH(gemm), WATCH(row_sums), WATCH(depthwise), WATCH(winograd_input), WATCH(unary);
    WATCH(binary), WATCH(lookup), WATCH(quantize), WATCH(dequantize), WATCH(softmax);
    WATCH(softmax_bytes), WATCH(layer_norm), WATCH(range), WATCH(pool), WATCH(reduce_columns),
        WATCH(reduce_rows);
    WATCH(locate_in_columns), WATCH(locate_in_rows), WATCH(blend_rows), WATCH(copy),
        WATCH(transpose);
    WATCH(wide_depthwise), WATCH(requantize_wide), WATCH(nibble_gemm), WATCH(prepare_rows);
#undef WATCH
  }

  const Kernels& table() const { return table_; }
  int Calls(std::string_view kernel) const { return *calls_.at(kernel); }

 private:
  template <auto kMember>
  void Watch(std::string_view name) {
    static std::atomic<int> calls;
    calls = 0;
    calls_[name] = &calls;
    Replace<kMember, &calls>(table_.*kMember);
  }

  template <auto kMember, std::atomic<int>* kCalls, typename Return, typename... Args>
  static void Replace(Return (*&kernel)(Args...)) {
    kernel = [](Args... args) {
      ++*kCalls;
      return (real_kernels->*kMember)(args...);
    };
  }

  static inline const Kernels* real_kernels = nullptr;
  Kernels table_;
  std::map<std::string_view, std::atomic<int>*> calls_;
};

void ExpectSolves(cpu::Machine machine, bool guard_ends, const Problem& problem) {
  machine.has_spare_adders = problem.seed % 2 == 0;
  WeightCache weights;
  const std::unique_ptr<Program> program = cpu::Compile(machine, problem.graph, weights);
  EXPECT_TRUE(Solves(*program->NewRunner().value(), problem, guard_ends))
      << "on " << machine.threads << " threads with an L2 of " << machine.l2_bytes;
}

TEST(CpuTarget, NamesOnlyTestsThatExist) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  std::set<std::string> names;
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *all.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) names.insert(NameOf(*suite.GetTestInfo(j)));
  }
  for (const auto& [name, kernels] : kKernelsOfTests) EXPECT_TRUE(names.contains(name)) << name;
}

}  // namespace

int SampleSize(int count) { return count; }

void ExpectDeviceSolves(std::span<const Problem> problems) {
  const auto wanted =
      kKernelsOfTests.find(NameOf(*testing::UnitTest::GetInstance()->current_test_info()));
  for (const cpu::Isa& isa : cpu::AllIsas()) {
    if (isa.kernels == nullptr) continue;
    SCOPED_TRACE(isa.name);
    const Spy spy(*isa.kernels);
    for (const Problem& problem : problems) {
      SCOPED_TRACE(problem.description);
      // The small caches and eager threads cut small tensors up as real ones do large tensors.
      ExpectSolves({spy.table(), 1, 1 << 20}, true, problem);
      ExpectSolves({spy.table(), 1, 48 << 10}, false, problem);
      ExpectSolves({spy.table(), 3, 96 << 10, 1}, true, problem);
      if (testing::Test::HasFailure()) return;
    }
    if (wanted == kKernelsOfTests.end()) continue;
    for (const std::string_view kernel : wanted->second)
      EXPECT_GT(spy.Calls(kernel), 0) << kernel << " never ran";
  }
}

}  // namespace nnferry::test
