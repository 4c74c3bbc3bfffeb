#include "devices/suite.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

#include "base/float_mode.h"
#include "base/integer_math.h"
#include "passes/specialise.h"

namespace nnferry::test {
namespace {

// A buffer with an unmapped page right before or right after it.
class GuardedBuffer {
 public:
  GuardedBuffer(int64_t size, bool at_end)
      : size_(size), length_(RoundUp(size, kPage) + 2 * kPage) {
    map_ = static_cast<std::byte*>(
        mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(map_ + kPage, length_ - 2 * kPage, PROT_READ | PROT_WRITE);
    std::memset(map_ + kPage, kUntouched, length_ - 2 * kPage);
    data_ = at_end ? map_ + length_ - kPage - size : map_ + kPage;
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(map_, length_); }

  std::byte* data() const { return data_; }
  Buffer contents() const { return Buffer::Borrow({data_, static_cast<size_t>(size_)}); }
  void MakeReadOnly() const { mprotect(map_ + kPage, length_ - 2 * kPage, PROT_READ); }

 private:
  static inline const int64_t kPage = sysconf(_SC_PAGESIZE);
  static constexpr int kUntouched = 0x5A;

  int64_t size_;
  int64_t length_;
  std::byte* map_;
  std::byte* data_;
};

testing::AssertionResult Agree(DataType type, const Buffer& actual, const Buffer& expected,
                               double tolerance) {
  if (std::memcmp(actual.data(), expected.data(), expected.size()) == 0)
    return testing::AssertionSuccess();
  const std::vector<double> got = Decode(type, actual);
  const std::vector<double> wanted = Decode(type, expected);
  double allowed = 0;
  if (type == DataType::kFloat32) {
    // A clamp can hide how large the sums were, so the range counts as at least 1.
    double range = 1;
    for (const double value : wanted)
      range = std::isfinite(value) ? std::max(range, std::abs(value)) : range;
    allowed = range * tolerance;
  }
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    if (!(std::abs(got[i] - wanted[i]) <= allowed)) {
      return testing::AssertionFailure()
             << "element " << i << " is " << got[i] << ", not " << wanted[i];
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace

Result<Problem> MakeProblem(uint32_t seed, CaseBuilder build) {
  Case builder(seed);
  const std::vector<TensorId> outputs = build(builder);
  Problem problem{.seed = seed, .graph = builder.Finish(outputs), .tolerance = builder.tolerance};
  Graph& graph = problem.graph;
  NNF_TRY(Validate(graph));
  Shapes shapes;
  for (const TensorId id : graph.inputs) {
    const Shape& shape = shapes.emplace_back(graph[id].shape.value());
    problem.inputs.push_back(
        {shape, builder.input_fill
                    ? Buffer::CopyOf(std::vector(graph[id].byte_size(), *builder.input_fill))
                    : RandomData(graph[id].type, shape, builder.random())});
  }
  problem.expected = NNF_TRY(Interpret(graph, problem.inputs));
  NNF_TRY(Specialise(graph, shapes));
  problem.description = fmt::format("seed {}:", seed);
  for (const Node& node : graph.nodes) {
    problem.description += " " + node.label;
    for (const Input& input : graph.InputsOf(node)) {
      if (input.present())
        problem.description += fmt::format(" {} {}", input.type->ToString(), input.shape);
    }
  }
  return problem;
}

testing::AssertionResult Solves(Runner& runner, const Problem& problem, bool guard_ends,
                                Profile* profile) {
  const Graph& graph = problem.graph;
  std::deque<GuardedBuffer> buffers;
  std::vector<void*> outputs;
  std::vector<const void*> inputs;
  for (const TensorId id : graph.outputs) {
    outputs.push_back(buffers.emplace_back(graph[id].byte_size(), guard_ends).data());
  }
  for (const Value& input : problem.inputs) {
    const GuardedBuffer& buffer = buffers.emplace_back(input.data.size(), guard_ends);
    inputs.push_back(std::memcpy(buffer.data(), input.data.data(), input.data.size()));
    buffer.MakeReadOnly();
  }
  if (const Status status = runner.Run(inputs, outputs, profile); !status) {
    return testing::AssertionFailure() << status.error().message;
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    testing::AssertionResult result =
        Agree(graph[graph.outputs[i]].type.data_type, buffers[i].contents(),
              problem.expected[i].data, problem.tolerance);
    if (!result) return result << " in output " << i;
  }
  return testing::AssertionSuccess();
}

void ExpectMatchesReference(int count, CaseBuilder build) {
  const KernelFloatMode float_mode;
  std::vector<Problem> problems;
  for (int seed = 1; seed <= SampleSize(count); ++seed) {
    Result<Problem> problem = MakeProblem(seed, build);
    ASSERT_TRUE(problem) << "seed " << seed << ": " << problem.error().message;
    problems.push_back(*std::move(problem));
  }
  ExpectDeviceSolves(problems);
}

}  // namespace nnferry::test
