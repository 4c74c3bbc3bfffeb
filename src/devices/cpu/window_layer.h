#pragma once

#include "devices/cpu/layer.h"
#include "ops/conv.h"

namespace nnferry::cpu {

// The output rows of a band, within their image.
struct BandRows {
  int64_t image;
  int64_t first;
  int64_t count;
};

// A layer whose output rows each come from a sliding window of input rows.
class WindowLayer : public Layer {
 public:
  Interval InputPixels(Interval band) const override;

 protected:
  WindowLayer(const Context& context, const Node& node, std::string kernel, const Sweep& y,
              const Sweep& x, bool takes_pitch);

  BandRows RowsOf(Interval band) const;
  // The rows inside the image that these output rows read.
  Interval InputRows(const BandRows& rows) const;
  int64_t InputPixel(int64_t image, int64_t row) const {
    return (image * y_.input + row) * x_.input;
  }

  // Lays the input of `rows` out in `padded`, with `fill` all round it, so that a kernel needs no
  // bounds checks. copy(from, to, pixels) moves the pixels of one row.
  struct Padded {
    std::byte* data;
    Extent pixels;
    int64_t pixel_bytes;
    int fill;
  };
  void Stage(const Job& job, const BandRows& rows, const Padded& padded,
             FunctionRef<void(Source, Target, int64_t)> copy) const;

  const Kernels& kernels_;
  Sweep y_;
  Sweep x_;
};

// The geometry of a convolution with a constant filter and bias, and of a size that the kernels'
// 32-bit offsets and padded copies can serve.
std::optional<ConvGeometry> KernelConvGeometry(const Context& context, const Node& node);

// Copies pixels of `bytes` each, in one piece where both sides are dense.
void CopyPixels(const Kernels& kernels, Source from, Target to, int64_t pixels, int64_t bytes);

}  // namespace nnferry::cpu
