#include "cpu/harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>

#include "base/float_mode.h"
#include "base/integer_math.h"
#include "devices/cpu/compile.h"
#include "devices/cpu/isa.h"
#include "ops/interpret.h"
#include "passes/specialise.h"

namespace nnferry::test {
namespace {

using cpu::Kernels;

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

// A table of kernels that notes which of them run.
class Spy {
 public:
  explicit Spy(const Kernels& real) : table_(real) {
    real_kernels = &real;
#define WATCH(kernel) Watch<&Kernels::kernel>(#kernel)
    WATCH(gemm), WATCH(row_sums), WATCH(depthwise), WATCH(winograd_input), WATCH(unary);
    WATCH(binary), WATCH(lookup), WATCH(quantize), WATCH(dequantize), WATCH(softmax);
    WATCH(softmax_bytes), WATCH(layer_norm), WATCH(range), WATCH(pool), WATCH(reduce_columns),
        WATCH(reduce_rows);
    WATCH(locate_in_columns), WATCH(locate_in_rows), WATCH(blend_rows), WATCH(copy),
        WATCH(transpose);
#undef WATCH
  }

  const Kernels& table() const { return table_; }
  int Calls(std::string_view kernel) const { return *calls_.at(kernel); }

 private:
  template <auto kMember>
  void Watch(std::string_view name) {
    static std::atomic<int> calls;
    calls = 0;
    calls_[name] = &calls;
    Replace<kMember, &calls>(table_.*kMember);
  }

  template <auto kMember, std::atomic<int>* kCalls, typename Return, typename... Args>
  static void Replace(Return (*&kernel)(Args...)) {
    kernel = [](Args... args) {
      ++*kCalls;
      return (real_kernels->*kMember)(args...);
    };
  }

  static inline const Kernels* real_kernels = nullptr;
  Kernels table_;
  std::map<std::string_view, std::atomic<int>*> calls_;
};

struct Problem {
  Graph graph;  // Specialised.
  std::vector<Value> inputs;
  std::vector<Value> expected;
  double tolerance;
  std::string description;
};

Result<Problem> MakeProblem(uint32_t seed, FunctionRef<std::vector<TensorId>(Case&)> build) {
  Case builder(seed);
  const std::vector<TensorId> outputs = build(builder);
  Problem problem{.graph = builder.Finish(outputs), .tolerance = builder.tolerance};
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

void ExpectSolves(const cpu::Machine& machine, bool guard_ends, const Problem& problem) {
  const Graph& graph = problem.graph;
  WeightCache weights;
  const std::unique_ptr<Program> program = cpu::Compile(machine, graph, weights);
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
  ASSERT_TRUE(program->NewRunner().value()->Run(inputs, outputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    ASSERT_TRUE(Agree(graph[graph.outputs[i]].type.data_type, buffers[i].contents(),
                      problem.expected[i].data, problem.tolerance))
        << "output " << i << " on " << machine.threads << " threads with an L2 of "
        << machine.l2_bytes;
  }
}

}  // namespace

void ExpectMatchesReference(int count, std::initializer_list<std::string_view> kernels,
                            FunctionRef<std::vector<TensorId>(Case&)> build) {
  const KernelFloatMode float_mode;
  std::vector<Problem> problems;
  for (int seed = 1; seed <= count; ++seed) {
    Result<Problem> problem = MakeProblem(seed, build);
    ASSERT_TRUE(problem) << "seed " << seed << ": " << problem.error().message;
    problems.push_back(*std::move(problem));
  }
  for (const cpu::Isa& isa : cpu::AllIsas()) {
    if (isa.kernels == nullptr) continue;
    SCOPED_TRACE(isa.name);
    const Spy spy(*isa.kernels);
    for (const Problem& problem : problems) {
      SCOPED_TRACE(problem.description);
      // The small caches and eager threads cut small tensors up as real ones do large tensors.
      ExpectSolves({spy.table(), 1, 1 << 20}, true, problem);
      ExpectSolves({spy.table(), 1, 48 << 10}, false, problem);
      ExpectSolves({spy.table(), 3, 96 << 10, 1}, true, problem);
      if (testing::Test::HasFailure()) return;
    }
    for (const std::string_view kernel : kernels)
      EXPECT_GT(spy.Calls(kernel), 0) << kernel << " never ran";
  }
}

}  // namespace nnferry::test
