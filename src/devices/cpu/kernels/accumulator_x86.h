#pragma once

#include "devices/cpu/kernels/accumulator.h"

namespace nnferry::cpu::NNFERRY_ISA {

template <typename Sums, int kRows, int kVectors>
using Accumulator = BroadcastAccumulator<Sums, kRows, kVectors>;

// Beside the sums are a step's weights and one input.
template <typename Sums>
constexpr int MostRows(int vectors) {
  const bool widens = std::is_same_v<Sums, Ints> && !kHasDot;
  return (kRegisters - (widens ? 2 * vectors + 4 : vectors + 1)) / vectors;
}

}  // namespace nnferry::cpu::NNFERRY_ISA
