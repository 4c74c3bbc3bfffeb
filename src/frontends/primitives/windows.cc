#include "frontends/primitives/windows.h"

namespace nnferry::primitives {

Result<std::array<int64_t, 2>> ReadPair(const Builder& b, Role role, int64_t fallback) {
  const std::span<const int64_t> values = b.given.Ints(role);
  if (values.empty()) return std::array{fallback, fallback};
  if (values.size() > 2)
    return Invalid("a height and a width are given as {} values", values.size());
  return std::array{values.front(), values.back()};
}

Result<Window> ReadWindow(const Builder& b) {
  const auto strides = NNF_TRY(ReadPair(b, Role::kStrides, 1));
  const auto dilations = NNF_TRY(ReadPair(b, Role::kDilations, 1));
  Window window{{strides[0], dilations[0]}, {strides[1], dilations[1]}};
  const std::span<const int64_t> pads = b.given.Ints(Role::kPadList);
  if (b.given.Has(Role::kPadMode)) {
    window.y.pad_same = window.x.pad_same = b.given.Int(Role::kPadMode) == nnrt::kPadSame;
  } else if (pads.size() == 4) {
    window.y.pad_before = pads[0];
    window.y.pad_after = pads[1];
    window.x.pad_before = pads[2];
    window.x.pad_after = pads[3];
  } else if (!pads.empty()) {
    return Invalid("the padding has {} values, not 4", pads.size());
  }
  NNF_TRY(Check(window));
  return window;
}

}  // namespace nnferry::primitives
