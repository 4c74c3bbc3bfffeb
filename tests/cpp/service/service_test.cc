// What a process that embeds nnferry for months relies on.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include <gmock/gmock.h>

#include "../base/temporary_folder.h"
#include "nnferry/model.h"

// A child of fork abandons its parent's pool of workers, which LeakSanitizer would report.
static bool is_child = false;
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return is_child ? 1 : 0; }

namespace nnferry {
namespace {

namespace fs = std::filesystem;

const Settings kTwoThreads{{"num_threads", "2"}};
constexpr int64_t kShared = 32;  // A batch with enough work for both.

int Rounds(int full, int sampled) { return getenv("NNFERRY_FULL_TESTS") ? full : sampled; }

// The example model's scores for a batch of made-up pictures. Empty if it fails.
std::vector<float> Scores(Instance& instance, int64_t batch) {
  const int64_t shape[] = {batch, 32, 32, 3};
  std::vector<float> pixels(batch * 32 * 32 * 3);
  for (size_t i = 0; i < 32; ++i) pixels[i * 97 * batch % pixels.size()] = 1;
  const TensorView input{DataType::kFloat32, shape, std::as_bytes(std::span(pixels))};
  if (!instance.Run({&input, 1})) return {};
  const std::span<const float> scores = instance.outputs().front().as<float>();
  return {scores.begin(), scores.end()};
}

auto IsRightFor(int64_t batch) {
  const Model model = Model::Load(NNFERRY_EXAMPLE_MODEL, {{"device", "reference"}}).value();
  Instance instance = model.NewInstance().value();
  const std::vector<float> expected = Scores(instance, batch);
  EXPECT_FALSE(expected.empty());
  return testing::Pointwise(testing::FloatNear(1e-5F), expected);
}

struct Holdings {
  static int64_t Entries(const char* folder) {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  int64_t threads = Entries("/proc/self/task");
  int64_t descriptors = Entries("/proc/self/fd");
  int64_t bytes = static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
};

void ExpectFlat(int rounds, const std::function<void()>& round) {
  for (int i = 0; i < 10; ++i) round();
  const Holdings before;
  for (int i = 0; i < rounds && !testing::Test::HasFailure(); ++i) round();
  const Holdings after;
  EXPECT_EQ(after.threads, before.threads);
  EXPECT_EQ(after.descriptors, before.descriptors);
  // malloc counts the blocks that it has cached as used.
  EXPECT_LT(after.bytes - before.bytes, 64 << 10);
}

TEST(Service, CyclesLeaveNothingBehind) {
  const auto right = IsRightFor(kShared);
  ExpectFlat(Rounds(5000, 20), [&] {
    Instance instance = Model::Load(NNFERRY_EXAMPLE_MODEL, kTwoThreads)->NewInstance().value();
    EXPECT_THAT(Scores(instance, kShared), right);
  });
}

TEST(Service, RunsLeaveNothingBehind) {
  const auto right = IsRightFor(1);
  Instance instance = Model::Load(NNFERRY_EXAMPLE_MODEL, kTwoThreads)->NewInstance().value();
  ExpectFlat(Rounds(100'000, 200), [&] { EXPECT_THAT(Scores(instance, 1), right); });
}

TEST(Service, MoreShapesThanAreKeptLeaveNothingBehind) {
  Instance instance = Model::Load(NNFERRY_EXAMPLE_MODEL)->NewInstance().value();
  ExpectFlat(Rounds(200, 2), [&] {
    for (int64_t batch = 1; batch <= 10; ++batch) EXPECT_FALSE(Scores(instance, batch).empty());
  });
}

TEST(Service, EightThreadsShareAModel) {
  const Model model = Model::Load(NNFERRY_EXAMPLE_MODEL, kTwoThreads).value();
  std::vector<std::jthread> threads;
  for (const int64_t batch : std::array<int64_t, 8>{1, 1, 2, 3, 5, 8, kShared, kShared}) {
    threads.emplace_back([&, batch] {
      const auto right = IsRightFor(batch);
      for (int round = 0; round < Rounds(500, 5); ++round) {
        Instance instance = model.NewInstance().value();
        EXPECT_THAT(Scores(instance, batch), right);
      }
    });
  }
}

TEST(Service, AChildOfForkRunsAndExits) {
  const auto right = IsRightFor(kShared);
  Instance instance = Model::Load(NNFERRY_EXAMPLE_MODEL, kTwoThreads)->NewInstance().value();
  EXPECT_THAT(Scores(instance, kShared), right);
  std::fflush(nullptr);
  const pid_t child = fork();
  is_child = child == 0;
  if (is_child) alarm(120);
  EXPECT_THAT(Scores(instance, kShared), right);
  Instance fresh = Model::Load(NNFERRY_EXAMPLE_MODEL, kTwoThreads)->NewInstance().value();
  EXPECT_THAT(Scores(fresh, kShared), right);
  if (is_child) std::exit(HasFailure() ? 1 : 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Service, AModelOutlivesItsFile) {
  const test::TemporaryFolder folder;
  for (const char* device : {"cpu", "reference"}) {
    const std::string path = folder.path() + "/" + device;
    fs::copy_file(NNFERRY_EXAMPLE_MODEL, path);
    Instance instance = Model::Load(path, {{"device", device}})->NewInstance().value();
    folder.Write(device, std::string(fs::file_size(path), '\x7f'));
    EXPECT_THAT(Scores(instance, 2), IsRightFor(2));
    fs::resize_file(path, 0);
    EXPECT_THAT(Scores(instance, 3), IsRightFor(3));
  }
}

}  // namespace
}  // namespace nnferry
