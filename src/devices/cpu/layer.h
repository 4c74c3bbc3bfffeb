#pragma once

#include <memory>
#include <vector>

#include "devices/cpu/context.h"
#include "runtime/host_program.h"

namespace nnferry::cpu {

struct Interval {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// The pixels of a tensor, or of a window on it that begins at pixel `first`.
struct Pixels {
  std::byte* data;
  int64_t pitch;
  int64_t first;

  std::byte* At(int64_t pixel) const { return data + (pixel - first) * pitch; }
  Source From(int64_t pixel, int64_t offset = 0) const { return {At(pixel) + offset, pitch}; }
  Target To(int64_t pixel, int64_t offset = 0) const { return {At(pixel) + offset, pitch}; }
};

// One band of a layer's output.
struct Job {
  Interval pixels;
  Interval channels;
  Pixels input;
  Pixels second;
  Pixels output;
  const Frame& frame;
  std::byte* scratch;
};

// A node on its kernels, which can compute any band of its output pixels. Bands are what threads
// share, and what lets a chain of layers pass data on while it is in cache.
class Layer {
 public:
  // A tensor that is read or written pixel by pixel.
  struct Port {
    TensorId id = kNoTensor;
    int64_t pixel_bytes = 0;
    // Whether its pixels may lie further apart, as part of a tensor with more channels.
    bool takes_pitch = false;
  };

  virtual ~Layer() = default;

  // The input pixels that a band reads.
  virtual Interval InputPixels(Interval band) const { return band; }

  // Takes over the node that reads this layer's output, if the kernel can do its work in registers.
  virtual bool Absorb(const Context& /*context*/, const Node& /*node*/) { return false; }

  // Called once, before Run, with the size of the largest band. Returns the scratch bytes it needs.
  virtual int64_t Prepare(int64_t /*band_pixels*/) { return 0; }

  virtual void Run(const Job& job) const = 0;

  Port input;
  Port second;  // Has the output's pixels.
  Port output;
  std::vector<TensorId> whole_inputs;  // Dense, and read through the frame.
  std::unique_ptr<Step> prologue;      // Runs over the whole input, before any band.

  int64_t pixels = 0;
  int64_t channels = 0;
  // If set, a band lies within one image, and is made of whole rows.
  int64_t image_pixels = 0;
  int64_t row_pixels = 1;
  // The image that such a layer reads.
  Extent input_image{};
  // If set, a job may cover any multiple of this many channels.
  int64_t channel_block = 0;
  // The size of band that suits the layer, if it has a preference.
  int64_t band_pixels = 0;

  // Each output pixel comes from the same input pixel, and has its size.
  bool is_elementwise = false;
  // A load that overlaps the masked store of the pixel before must wait for it to complete.
  bool is_quick_in_place = true;
  bool needs_own_bands = false;
  int64_t weight_bytes = 0;
  double cycles = 0;
  Operation operation;

 protected:
  // Takes the ports, and the output's size, from the node's first input and output.
  Layer(const Context& context, const Node& node, std::string kernel, bool takes_pitch);
};

// Each of these returns null for a node that it has no kernel for.
using LayerFactory = std::unique_ptr<Layer>(const Context&, const Node&);
LayerFactory MakeDepthwiseLayer;
LayerFactory MakeWinogradLayer;
LayerFactory MakeConvLayer;
LayerFactory MakeMapLayer;
LayerFactory MakeBinaryLayer;
LayerFactory MakePoolLayer;
LayerFactory MakeReduceLayer;
LayerFactory MakeNormaliseLayer;
LayerFactory MakeResizeLayer;

}  // namespace nnferry::cpu
