#include "devices/cpu/roof.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace nnferry::cpu {
namespace {

double BestRate(int64_t amount, FunctionRef<void()> work) {
  constexpr int kAttempts = 50;
  double best = 0;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, static_cast<double>(amount) / elapsed.count());
  }
  return best;
}

}  // namespace

Roof MeasureRoof(const Kernels& kernels, int64_t l2_bytes) {
  const int64_t half = l2_bytes / 4;
  const Storage memory(2 * half);
  std::memset(memory.data(), 0, memory.size());
  std::byte* zeros = memory.data();
  std::byte* results = zeros + half;

  // Every row is the same one, and is long enough to dwarf its epilogue.
  constexpr int64_t kRows = 480;
  constexpr int64_t kSteps = 96;
  const int64_t columns = kernels.panel_vectors * kernels.vector_bytes / 4;
  GemmArgs args{.extent = {kRows, columns},
                .input = {zeros, 0},
                .steps = kSteps,
                .weights = zeros,
                .bias = zeros,
                .column_scales = memory.as<float>(),
                .output = {results, 0}};
  const auto product_rate = [&](Arithmetic arithmetic, int64_t products_in_step) {
    args.arithmetic = arithmetic;
    return BestRate(kRows * columns * kSteps * products_in_step, [&] { kernels.gemm(args); });
  };
  return {product_rate(Arithmetic::kFloat, 1), product_rate(Arithmetic::kQuantized, 4),
          BestRate(2 * half, [&] {
            kernels.copy({zeros, 0}, nullptr, {results, 0}, {1, half});
          })};
}

}  // namespace nnferry::cpu
