#include "cli/wav.h"

#include <sndfile.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

struct Sound {
  int64_t channels;
  uint32_t rate;
  std::vector<double> samples;  // Frame after frame.

  int64_t frames() const { return std::ssize(samples) / channels; }
};

Sound Decode(std::string_view file) {
  // The bytes may have come from a pipe, and libsndfile reads descriptors, which it then closes.
  const int descriptor = memfd_create("wav", MFD_CLOEXEC);
  if (pwrite(descriptor, file.data(), file.size(), 0) != std::ssize(file)) throw std::bad_alloc();
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> wav(
      sf_open_fd(descriptor, SFM_READ, &info, SF_TRUE), &sf_close);
  if (!wav) Fail("the WAV file is damaged or of a rare kind ({})", sf_strerror(nullptr));
  // libsndfile accepts a cut file. Writers to pipes state a huge length, and some omit a pad byte.
  uint32_t stated = 0;
  std::memcpy(&stated, file.data() + 4, sizeof(stated));
  if (file.starts_with("RIFF") && stated < 0x7fff0000 && stated > file.size()) {
    Fail("the WAV file is cut short: it has {} of {} bytes", file.size(), stated + 8);
  }
  Sound sound{info.channels, static_cast<uint32_t>(info.samplerate)};
  std::vector<double> piece(1024 * sound.channels);
  while (const sf_count_t count = sf_read_double(wav.get(), piece.data(), std::ssize(piece))) {
    sound.samples.insert(sound.samples.end(), piece.begin(), piece.begin() + count);
  }
  if (sound.frames() == 0) Fail("the WAV file has no samples");
  if (!std::ranges::all_of(sound.samples, [](double x) { return std::isfinite(x); })) {
    Fail("the WAV file has a sample that is not finite");
  }
  return sound;
}

// Time runs along the last dynamic axis, unless that is only a batch; else along the longest.
size_t TimeAxis(const TensorDescription& input) {
  const Dims& shape = *input.shape;
  const auto longest = std::ranges::max_element(shape);
  constexpr int64_t kMostChannels = 8;
  if (input.dynamic_axes.empty() || *longest > kMostChannels) return longest - shape.begin();
  return input.dynamic_axes.back();
}

double Stored(const TensorDescription& input, double sample) {
  if (!input.scales.empty()) return sample / input.scales.front() + input.zero_points.front();
  return input.type == DataType::kInt16 ? sample * 32768 : sample;
}

}  // namespace

bool IsWav(std::string_view file) {
  return file.size() >= 12 && file.substr(8, 4) == "WAVE" &&
         (file.starts_with("RIFF") || file.starts_with("RIFX") || file.starts_with("RF64"));
}

Array WavToInput(std::string_view file, const TensorDescription& input) {
  if (!input.shape || input.shape->empty()) Fail("the model states no shape to fit sound to");
  if (input.type != DataType::kFloat32 && input.type != DataType::kFloat16 &&
      input.type != DataType::kInt16 && input.scales.size() != 1) {
    Fail("sound cannot be converted to {}", NameOf(input.type));
  }
  const Sound sound = Decode(file);
  if (const uint32_t rate = input.hints.sample_rate; rate != 0 && rate != sound.rate) {
    Fail("the model takes {} Hz, not {}: resample the file", rate, sound.rate);
  }

  Dims shape = *input.shape;
  const size_t axis = TimeAxis(input);
  const auto product = [](auto first, auto last) {
    return std::accumulate(first, last, int64_t{1}, std::multiplies());
  };
  const int64_t planes = product(shape.begin(), shape.begin() + axis);
  const int64_t interleaved = product(shape.begin() + axis + 1, shape.end());
  const int64_t channels = planes * interleaved;
  if (channels != 1 && channels != sound.channels) {
    Fail("the model takes shape {}, which is not that of sound with {} channel(s)", ToString(shape),
         sound.channels);
  }
  if (std::ranges::count(input.dynamic_axes, axis) > 0) shape[axis] = sound.frames();
  const int64_t length = shape[axis];
  if (sound.frames() > length) {
    Fail("the model takes {} samples, but the file has {}: trim it", length, sound.frames());
  }

  Array array = Array::Zeros(input.type, shape);
  const int64_t mixed = sound.channels / channels;
  for (int64_t i = 0; i < length * channels; ++i) {
    const int64_t frame = i / interleaved % length;
    const int64_t channel = i / interleaved / length * interleaved + i % interleaved;
    double sum = 0;
    for (int64_t j = 0; j < mixed && frame < sound.frames(); ++j) {
      sum += sound.samples[frame * sound.channels + channel + j];
    }
    array.Set(i, Stored(input, sum / static_cast<double>(mixed)));
  }
  return array;
}

}  // namespace nnferry::cli
