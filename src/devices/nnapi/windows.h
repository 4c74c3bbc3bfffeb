#pragma once

#include "devices/nnapi/writer.h"
#include "ops/window.h"

namespace nnferry::nnapi::vendor {

// Appends the padding and the strides, as convolutions and pools take them.
inline void AddWindow(Writer& w, const Window& window, const Sweep& y, const Sweep& x,
                      Values& operands) {
  if (window.y.pad_same && window.x.pad_same) {
    operands.push_back(w.Int(ANEURALNETWORKS_PADDING_SAME));
  } else {
    for (const Sweep& sweep : {x, y}) {
      operands.push_back(w.Int(sweep.pad_before));
      operands.push_back(w.Int(std::max<int64_t>(sweep.PadAfter(), 0)));
    }
  }
  operands.push_back(w.Int(x.stride));
  operands.push_back(w.Int(y.stride));
}

}  // namespace nnferry::nnapi::vendor
