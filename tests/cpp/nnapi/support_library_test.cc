#include "abi/nnapi/functions.h"
#include "nnapi/fixture.h"

extern "C" const nnferry::nnapi::Functions* ANeuralNetworks_getSLDriverImpl();

namespace nnferry::test {
namespace {

using SupportLibraryTest = NnapiTest;
using testing::ElementsAre;

template <typename Return, typename... Parameters>
void ExpectRefusesNull(const char* name, Return (*function)(Parameters...)) {
  if constexpr (std::is_same_v<Return, int>) {
    EXPECT_EQ(function(Parameters()...), kNull) << name;
  } else {
    function(Parameters()...);
  }
}

TEST_F(SupportLibraryTest, EveryFunctionRefusesNull) {
  testing::internal::CaptureStderr();
#define NNFERRY_CALL(name, arity) ExpectRefusesNull(#name, name);
  NNFERRY_NNAPI_FUNCTIONS(NNFERRY_CALL)
#undef NNFERRY_CALL
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::HasSubstr("ANeuralNetworksModel_finish: UNEXPECTED_NULL: argument 1 is null"));
}

TEST_F(SupportLibraryTest, TheTableIsFullAndOfALevelThatLiteRtLoads) {
  const auto* words = reinterpret_cast<const int64_t*>(ANeuralNetworks_getSLDriverImpl());
  EXPECT_EQ(words[0], ANEURALNETWORKS_FEATURE_LEVEL_7);
  EXPECT_THAT(std::vector(words + 1, words + 105), testing::Each(testing::Ne(0)));
}

TEST_F(SupportLibraryTest, CallbacksHearOfCompilationsAndExecutions) {
  static const nnapi::SupportFunctions& support = ANeuralNetworks_getSLDriverImpl()->support;
  using Reports = std::vector<std::string>;
  const auto compiled = [](const void* reports, const nnapi::Diagnostics* report) {
    EXPECT_EQ(support.compilation.result(report), kOk);
    EXPECT_EQ(support.compilation.input_class(report), nnapi::DataClass::kFloat32);
    EXPECT_FALSE(support.compilation.has_control_flow(report));
    static_cast<Reports*>(const_cast<void*>(reports))
        ->emplace_back(support.compilation.devices(report));
  };
  const auto executed = [](const void* reports, const nnapi::Diagnostics* report) {
    EXPECT_EQ(support.execution.mode(report), nnapi::ExecutionMode::kSync);
    EXPECT_GE(support.execution.nanoseconds(report), support.execution.driver_nanoseconds(report));
    static_cast<Reports*>(const_cast<void*>(reports))->emplace_back("executed");
  };
  Reports reports;
  support.register_callbacks(compiled, executed, &reports);
  Compile(/*for_one_device=*/true);
  CreateExecution();
  EXPECT_EQ(ANeuralNetworks_getSLDriverImpl()->ANeuralNetworksExecution_compute(execution), kOk);
  support.register_callbacks(nullptr, nullptr, nullptr);
  EXPECT_EQ(sum, expected);
  EXPECT_THAT(reports, ElementsAre(testing::StartsWith("cpu=nnferry"), "executed"));
}

}  // namespace
}  // namespace nnferry::test
