// Times the C++ API, for interfaces.py: time_model MODEL INPUT SECONDS [OPTION VALUE]...
// INPUT holds the raw bytes of the model's one input. It prints the median, in seconds.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

#include <nnferry/model.h>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

nnferry::Result<Seconds> MedianOfRuns(const nnferry::Model& model, const std::vector<char>& bytes,
                                      Seconds duration) {
  auto instance = model.NewInstance();
  if (!instance) return tl::make_unexpected(instance.error());
  const nnferry::TensorDescription& description = model.inputs().front();
  const nnferry::TensorView input{description.type, *description.shape,
                                  std::as_bytes(std::span(bytes))};
  std::vector<Seconds> times;
  for (Seconds total{}; total < duration || times.size() < 3; total += times.back()) {
    const Clock::time_point start = Clock::now();
    if (auto ran = instance->Run({&input, 1}); !ran) return tl::make_unexpected(ran.error());
    times.emplace_back(Clock::now() - start);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  nnferry::Settings settings;
  for (int i = 4; i + 1 < argc; i += 2) settings.push_back({argv[i], argv[i + 1]});
  std::ifstream file(argv[2], std::ios::binary);
  const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});

  const auto median = nnferry::Model::Load(argv[1], settings).and_then([&](const auto& model) {
    return MedianOfRuns(model, bytes, Seconds(std::strtod(argv[3], nullptr)));
  });
  if (!median) {
    std::cerr << median.error().message << '\n';
    return 1;
  }
  std::cout << median->count() << '\n';
}
