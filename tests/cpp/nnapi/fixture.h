#pragma once

#include <android/NeuralNetworks.h>
#include <gmock/gmock.h>

#include <array>
#include <string_view>
#include <utility>
#include <vector>

namespace nnferry::test {

inline constexpr int kOk = ANEURALNETWORKS_NO_ERROR;
inline constexpr int kBadData = ANEURALNETWORKS_BAD_DATA;
inline constexpr int kBadState = ANEURALNETWORKS_BAD_STATE;
inline constexpr int kNull = ANEURALNETWORKS_UNEXPECTED_NULL;

// Owns a handle, and converts to it.
template <typename T, void (*kFree)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { kFree(handle_); }

  operator T*() const { return handle_; }  // NOLINT(google-explicit-constructor)
  // Frees it, and gives the place for a new one.
  T** Reset() {
    kFree(std::exchange(handle_, nullptr));
    return &handle_;
  }

 private:
  T* handle_ = nullptr;
};
using Model = Owned<ANeuralNetworksModel, ANeuralNetworksModel_free>;
using Compilation = Owned<ANeuralNetworksCompilation, ANeuralNetworksCompilation_free>;
using Execution = Owned<ANeuralNetworksExecution, ANeuralNetworksExecution_free>;
using Memory = Owned<ANeuralNetworksMemory, ANeuralNetworksMemory_free>;
using Description = Owned<ANeuralNetworksMemoryDesc, ANeuralNetworksMemoryDesc_free>;
using Event = Owned<ANeuralNetworksEvent, ANeuralNetworksEvent_free>;
using Burst = Owned<ANeuralNetworksBurst, ANeuralNetworksBurst_free>;

// The model sum = x + bias, on vectors long enough that the bias is not copied at once.
class NnapiTest : public testing::Test {
 protected:
  static constexpr uint32_t kLength = 40;
  static constexpr size_t kBytes = kLength * sizeof(float);
  static constexpr uint32_t kUnknown = 0;
  using Vector = std::array<float, kLength>;
  enum : uint32_t { kX, kBias, kActivation, kSum };

  static Vector Ramp(float first, float step = 1);
  static ANeuralNetworksOperandType VectorType(const uint32_t& length = kLength);
  static const ANeuralNetworksDevice* DeviceNamed(std::string_view name);

  // Each does the steps before it that have not been done. The bias is Ramp(100).
  void AddOperands(uint32_t length = kLength);
  void Describe(uint32_t length = kLength);
  void Compile(bool for_one_device = false);
  // It reads `x` and writes `sum`.
  void CreateExecution();

  int AddOperation(const std::vector<uint32_t>& inputs, uint32_t output);
  int Identify(uint32_t input, uint32_t output);

  const Vector bias = Ramp(100);
  const Vector expected = Ramp(101, 2);
  Vector x = Ramp(1);
  Vector sum{};
  Model model;
  Compilation compilation;
  Execution execution;
};

}  // namespace nnferry::test
