
#include "devices/cpu/chain.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

#include "base/integer_math.h"
#include "base/thread_pool.h"

namespace nnferry::cpu {
namespace {

constexpr size_t kMostLayers = 12;
// More windows would share the cache, and make each band too short. From the lower count on, a
// chain ends where its tensors are about to grow, which is the cheapest place.
constexpr int kMostWindows = 5;
constexpr int kEnoughWindows = 2;
// A multiple of every kernel's tile height.
constexpr int64_t kTilePixels = 24;

// Adds its lifetime to a total, if there is one.
class Stopwatch {
 public:
  explicit Stopwatch(std::atomic<int64_t>* nanoseconds) : total_(nanoseconds) {
    if (total_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total_ == nullptr) return;
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start_;
    *total_ += elapsed.count();
  }

 private:
  std::atomic<int64_t>* total_;
  std::chrono::steady_clock::time_point start_;
};

// Whether the rows that `reader` asks for are whole rows of one image to each layer before it.
// Layers in between may have regrouped the axes.
bool SharesImages(const std::vector<std::unique_ptr<Layer>>& layers, const Layer& reader) {
  const auto writer = std::find_if(layers.rbegin(), layers.rend(),
                                   [](const auto& layer) { return layer->image_pixels != 0; });
  const auto [height, width] = reader.input_image;
  return reader.image_pixels == 0 || writer == layers.rend() ||
         ((*writer)->row_pixels == width && (*writer)->image_pixels == height * width);
}

class ChainStep final : public Step {
 public:
  ChainStep(const Context& context, const Views& views,
            std::vector<std::unique_ptr<Layer>> layers) {
    double cycles = 0;
    for (std::unique_ptr<Layer>& layer : layers) {
      // Weights come from the last-level cache at best, and each thread fetches its own share.
      constexpr double kWeightBytesPerCycle = 32;
      cycles +=
          std::max(layer->cycles, static_cast<double>(layer->weight_bytes) / kWeightBytesPerCycle);
      operations.push_back(std::move(layer->operation));
      if (operations.size() > 1) operations.back().kernel.insert(0, "then ");
      tensors.push_back(layer->second.id);
      tensors.insert(tensors.end(), layer->whole_inputs.begin(), layer->whole_inputs.end());
      const int64_t second_pitch = PitchOf(views, layer->second);
      links_.push_back({std::move(layer), second_pitch});
    }
    tensors.insert(tensors.end(), {head().input.id, tail().output.id});
    input_pitch_ = PitchOf(views, head().input);
    output_pitch_ = PitchOf(views, tail().output);
    workers = context.ThreadsFor(cycles);
    for (size_t i = 0; i + 1 < links_.size(); ++i) {
      const Layer& next = *links_[i + 1].layer;
      links_[i].has_window = !next.is_elementwise || !next.is_quick_in_place;
      slides_ = slides_ || !next.is_elementwise;
    }
    // Working in place is quick only where the pixels are dense.
    if (links_.size() > 1 && output_pitch_ != tail().output.pixel_bytes)
      links_.rbegin()[1].has_window = true;
    ShareChannels();
    CutBands(context);
    PlanScratch();
  }

  Status Run(const Frame& frame) const override {
    if (workers == 1 && links_.size() == 1) {
      RunLoneLayer(frame);
      return {};
    }
    if (workers == 1) {
      RunBands(frame, {0, std::ssize(bands_)}, {0, tail().channels}, frame.scratch);
      return {};
    }
    ParallelFor(workers, pixel_parts_ * channel_parts_, [&](int64_t task, int worker) {
      const auto share = [](int64_t total, int64_t part, int64_t parts) {
        return Interval{total * part / parts, total * (part + 1) / parts};
      };
      const Interval blocks =
          share(CeilDiv(tail().channels, channel_block_), task % channel_parts_, channel_parts_);
      RunBands(
          frame, share(std::ssize(bands_), task / channel_parts_, pixel_parts_),
          {blocks.begin * channel_block_, std::min(blocks.end * channel_block_, tail().channels)},
          frame.Scratch(worker));
    });
    return {};
  }

 private:
  struct Link {
    std::unique_ptr<Layer> layer;
    int64_t second_pitch;
    // Without one, the layer writes where the next one does.
    bool has_window = false;
    int64_t window_offset = 0;
  };
  using Intervals = std::array<Interval, kMostLayers>;

  static int64_t PitchOf(const Views& views, const Layer::Port& port) {
    return port.id == kNoTensor ? 0 : views.Pitch(port.id, port.pixel_bytes);
  }
  const Layer& head() const { return *links_.front().layer; }
  const Layer& tail() const { return *links_.back().layer; }

  // The last layer that works in rows decides what a band of the output may be.
  const Layer& Pacer() const {
    for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
      if (link->layer->image_pixels != 0) return *link->layer;
    }
    return tail();
  }

  // The pixels of each layer's output that a band needs, if no window holds any yet.
  Intervals Needs(Interval band) const {
    Intervals needs{};
    for (size_t i = links_.size(); i-- > 0;) {
      needs[i] = band;
      if (band.size() > 0) band = links_[i].layer->InputPixels(band);
    }
    return needs;
  }

  // Sharing channels moves the whole input to every core, so the weights must far outweigh it.
  void ShareChannels() {
    channel_block_ = tail().channels;
    const bool has_few_pixels = head().pixels < workers * head().row_pixels;
    if (workers == 1 || slides_ ||
        (!has_few_pixels && head().weight_bytes < 8 * head().pixels * head().input.pixel_bytes)) {
      return;
    }
    int64_t block = 1;
    for (const Link& link : links_) {
      if (link.layer->channel_block == 0) return;
      block = std::max(block, link.layer->channel_block);
    }
    const int64_t blocks = CeilDiv(tail().channels, block);
    // Few blocks that do not divide evenly would leave threads idle.
    if (!has_few_pixels && blocks % workers != 0 && blocks < 4 * workers) return;
    channel_block_ = block;
    channel_parts_ = std::min<int64_t>(blocks, workers);
  }

  int64_t PreferredBandPixels(const Context& context, int64_t image, int64_t unit) const {
    if (!slides_) {
      if (head().band_pixels != 0) return head().band_pixels;
      constexpr int64_t kL1Share = 16 << 10;
      return CeilDiv(kL1Share, head().output.pixel_bytes);
    }
    const auto window_bytes = [&](int64_t pixels) {
      const int64_t middle = (image - pixels) / 2 / unit * unit;
      const Intervals needs = Needs({middle, middle + pixels});
      int64_t bytes = 0;
      for (size_t i = 0; i < links_.size(); ++i) {
        if (links_[i].has_window) bytes += needs[i].size() * links_[i].layer->output.pixel_bytes;
      }
      return bytes;
    };
    int64_t pixels = unit;
    while (pixels + unit <= image && window_bytes(pixels + unit) <= context.l2_bytes / 3)
      pixels += unit;
    return pixels;
  }

  void CutBands(const Context& context) {
    const Layer& pacer = Pacer();
    const int64_t image = pacer.image_pixels != 0 ? pacer.image_pixels : tail().pixels;
    const int64_t images = tail().pixels / image;
    const bool is_tiled = pacer.image_pixels == 0 && image >= 2 * kTilePixels * workers;
    const int64_t unit = is_tiled ? kTilePixels : pacer.row_pixels;
    const int64_t units = CeilDiv(image, unit);
    const int64_t sharers = CeilDiv(workers, channel_parts_);
    const int64_t wanted = CeilDiv(image, RoundUp(PreferredBandPixels(context, image, unit), unit));
    const int64_t count = std::min(units, RoundUp(wanted, CeilDiv(sharers, images)));
    for (int64_t start = 0; start < tail().pixels; start += image) {
      for (int64_t band = 0; band < count; ++band) {
        bands_.push_back({start + units * band / count * unit,
                          start + std::min(image, units * (band + 1) / count * unit)});
      }
    }
    // More parts than threads let a fast core help a slow one, but each part fills windows afresh.
    const int64_t parts_each =
        std::clamp<int64_t>(std::ssize(bands_) / sharers / (slides_ ? 8 : 1), 1, 8);
    pixel_parts_ = std::min<int64_t>(std::ssize(bands_), sharers * parts_each);
  }

  void PlanScratch() {
    std::array<int64_t, kMostLayers> largest{};
    for (const Interval& band : bands_) {
      const Intervals needs = Needs(band);
      for (size_t i = 0; i < links_.size(); ++i) largest[i] = std::max(largest[i], needs[i].size());
    }
    for (size_t i = 0; i < links_.size(); ++i) {
      scratch_bytes = std::max(scratch_bytes, links_[i].layer->Prepare(largest[i]));
    }
    for (size_t i = 0; i < links_.size(); ++i) {
      if (!links_[i].has_window) continue;
      links_[i].window_offset = RoundUp(scratch_bytes, kCacheLine);
      scratch_bytes = links_[i].window_offset + largest[i] * links_[i].layer->output.pixel_bytes;
    }
  }

  // Moves a window on to `need`, keeping what it already has of it. Returns what is left to
  // compute.
  static Interval Slide(const Pixels& window, Interval& held, Interval need) {
    const bool overlaps = need.begin >= held.begin && need.begin < held.end;
    const int64_t kept_end = overlaps ? std::min(held.end, need.end) : need.begin;
    if (overlaps && need.begin > held.begin) {
      std::memmove(window.data, window.data + (need.begin - held.begin) * window.pitch,
                   (kept_end - need.begin) * window.pitch);
    }
    held = need;
    return {kept_end, need.end};
  }

  // Without the bookkeeping of windows, which shows in layers that take a fraction of a
  // microsecond.
  void RunLoneLayer(const Frame& frame) const {
    const Layer& layer = head();
    for (const Interval& band : bands_) {
      layer.Run({band,
                 {0, layer.channels},
                 {frame.Data(layer.input.id), input_pitch_, 0},
                 {frame.Data(layer.second.id), links_[0].second_pitch, 0},
                 {frame.Data(layer.output.id), output_pitch_, 0},
                 frame,
                 frame.scratch});
    }
  }

  void RunBands(const Frame& frame, Interval bands, Interval channels, std::byte* scratch) const {
    const size_t count = links_.size();
    // Only the first `count` entries are used, and small models cannot afford to clear the rest.
    Interval held[kMostLayers];
    Interval work[kMostLayers];
    Pixels outputs[kMostLayers];
    std::fill_n(held, count, Interval{0, 0});
    for (int64_t band = bands.begin; band < bands.end; ++band) {
      Interval need = bands_[band];
      Pixels output{frame.Data(tail().output.id), output_pitch_, 0};
      for (size_t i = count; i-- > 0;) {
        const Link& link = links_[i];
        if (link.has_window) {
          output = {scratch + link.window_offset, link.layer->output.pixel_bytes, need.begin};
          if (need.size() > 0) need = Slide(output, held[i], need);
        }
        work[i] = need;
        outputs[i] = output;
        if (i > 0 && need.size() > 0) need = link.layer->InputPixels(need);
      }
      Pixels input{frame.Data(head().input.id), input_pitch_, 0};
      for (size_t i = 0; i < count; input = outputs[i++]) {
        const Layer& layer = *links_[i].layer;
        if (work[i].size() == 0) continue;
        const Stopwatch stopwatch(frame.nanoseconds != nullptr ? frame.nanoseconds + i : nullptr);
        layer.Run({work[i],
                   slides_ ? Interval{0, layer.channels} : channels,
                   input,
                   {frame.Data(layer.second.id), links_[i].second_pitch, 0},
                   outputs[i],
                   frame,
                   scratch});
      }
    }
  }

  std::vector<Link> links_;
  bool slides_ = false;  // Whether any layer after the first is more than elementwise.
  int64_t input_pitch_;
  int64_t output_pitch_;
  std::vector<Interval> bands_;
  int64_t pixel_parts_ = 1;
  int64_t channel_parts_ = 1;
  int64_t channel_block_ = 0;
};

}  // namespace

bool Chain::Append(const Context& context, std::unique_ptr<Layer>& next) {
  const Layer& last = *layers_.back();
  if (layers_.size() == kMostLayers || next->prologue ||
      last.output.pixel_bytes != next->input.pixel_bytes || !SharesImages(layers_, *next)) {
    return false;
  }
  if (!next->is_elementwise) {
    int64_t weight_bytes = next->weight_bytes;
    int windows = 1;
    bool needs_own_bands = next->needs_own_bands;
    for (const std::unique_ptr<Layer>& layer : layers_) {
      weight_bytes += layer->weight_bytes;
      windows += layer != layers_.front() && !layer->is_elementwise ? 1 : 0;
      needs_own_bands = needs_own_bands || layer->needs_own_bands;
    }
    const int64_t bytes = last.pixels * last.output.pixel_bytes;
    const bool grows = next->pixels * next->output.pixel_bytes > bytes;
    // Windows pay where the tensor would leave L2, as long as the weights do not instead.
    if (needs_own_bands || bytes < context.l2_bytes / 2 ||
        windows > (grows ? kEnoughWindows : kMostWindows) || weight_bytes > context.l2_bytes / 3) {
      return false;
    }
  }
  layers_.push_back(std::move(next));
  return true;
}

std::unique_ptr<Step> Chain::Finish(const Context& context, const Views& views) && {
  return std::make_unique<ChainStep>(context, views, std::move(layers_));
}

}  // namespace nnferry::cpu
