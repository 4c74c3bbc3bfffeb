#include "ops/window.h"

#include "base/integer_math.h"
#include "ops/operands.h"

namespace nnferry {

Sweep::Taps Sweep::Inside(int64_t output_index) const {
  const int64_t start = Source(output_index, 0);
  return {CeilDiv(std::max<int64_t>(-start, 0), dilation),
          std::min(taps, CeilDiv(std::max<int64_t>(input - start, 0), dilation))};
}

Status Check(const Window& window) {
  for (const WindowAxis& axis : {window.y, window.x}) {
    NNF_TRY(CheckSize("the stride", axis.stride, 1));
    NNF_TRY(CheckSize("the dilation", axis.dilation, 1));
    NNF_TRY(CheckSize("the padding", axis.pad_before, 0));
    NNF_TRY(CheckSize("the padding", axis.pad_after, 0));
  }
  return {};
}

Status CheckUndilated(const Window& window) {
  NNF_TRY(Check(window));
  if (window.y.dilation == 1 && window.x.dilation == 1) return {};
  return Unsupported("the dilation is {} by {}, not 1 by 1", window.y.dilation, window.x.dilation);
}

Result<Sweep> Resolve(const WindowAxis& axis, int64_t input, int64_t taps) {
  NNF_TRY(CheckSize("the window's size", taps, 1));
  Sweep sweep{
      .input = input, .output = 0, .taps = taps, .stride = axis.stride, .dilation = axis.dilation};
  const int64_t span = sweep.Span(1);
  NNF_TRY(CheckSize("the dilated window's size", span, 1));
  if (input == 0) return sweep;
  if (axis.pad_same) {
    sweep.output = CeilDiv(input, axis.stride);
    sweep.pad_before = std::max<int64_t>(sweep.Span(sweep.output) - input, 0) / 2;
    return sweep;
  }
  const int64_t padded = axis.pad_before + input + axis.pad_after;
  if (span > padded) return Invalid("a window of {} does not fit in {} pixels", span, padded);
  sweep.output = (padded - span) / axis.stride + 1;
  sweep.pad_before = axis.pad_before;
  return sweep;
}

}  // namespace nnferry
