#pragma once

#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

inline constexpr int64_t kPanelColumns = kPanelVectors * kLanes;

HWY_API const std::byte* InputRow(const GemmArgs& args, int64_t row) {
  return args.input.data +
         (args.row_offsets != nullptr ? args.row_offsets[row] : row * args.input.pitch);
}

// One step of a row, in every lane.
template <typename V>
HWY_API V BroadcastStep(const std::byte* from) {
  hn::TFromV<V> word;
  std::memcpy(&word, from, sizeof(word));
  return hn::Set(hn::DFromV<V>(), word);
}

// Runs the quantised panel that begins at `column`, if it has few enough steps, and says whether it
// has.
bool ShallowGemm(const GemmArgs& args, int64_t column);

}  // namespace nnferry::cpu::NNFERRY_ISA
