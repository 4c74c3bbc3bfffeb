#include "runtime/verification.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/float_mode.h"
#include "ops/elements.h"
#include "ops/interpret.h"
#include "runtime/split_program.h"

namespace nnferry {
namespace {

// A layer on its own is judged by its worst element. After many layers single elements stray, as
// rounding tips a comparison, so those are judged by the mean.
enum class Measure { kWorst, kMean };

std::vector<double> ValuesOf(const Tensor& tensor, const void* data, bool as_reals) {
  const Input input{&tensor.type, tensor.shape.value(), data};
  const auto load = [&]<typename T>(std::vector<T> values) {
    Load(input, {}, std::span(values));
    return std::vector<double>(values.begin(), values.end());
  };
  const size_t count = input.shape.elements();
  return as_reals ? load(std::vector<float>(count)) : load(std::vector<int64_t>(count));
}

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
}

Difference Compare(const Tensor& expected, const void* actual, Measure measure,
                   double float_tolerance) {
  const bool is_quantized = expected.type.is_quantized();
  const bool is_float = IsReal(expected.type) && !is_quantized;
  const bool by_worst = measure == Measure::kWorst;
  const std::vector<double> wanted = ValuesOf(expected, expected.data.data(), is_float);
  const std::vector<double> got = ValuesOf(expected, actual, is_float);
  const auto gather = [&](double& total, double value) {
    total = by_worst ? std::max(total, value) : total + value / static_cast<double>(got.size());
  };
  double error = 0;
  double size = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double distance = Distance(got[i], wanted[i]);
    // Of indices and flags, the mean counts how many differ.
    gather(error, by_worst || IsReal(expected.type) ? distance : std::min(distance, 1.0));
    if (std::isfinite(wanted[i])) gather(size, std::abs(wanted[i]));
  }
  if (is_float) {
    constexpr double kHalfFloatStep = 1e-3;
    if (!expected.type.is_float32())
      float_tolerance = std::max(float_tolerance, 2 * kHalfFloatStep);
    return {.error = error / std::max<double>(size, std::numeric_limits<float>::min()),
            .tolerance = by_worst ? float_tolerance : std::max(0.05, 5 * float_tolerance),
            .is_relative = true};
  }
  if (is_quantized) return {.error = error, .tolerance = by_worst ? 1.0 : 3.0};
  return {.error = error, .tolerance = by_worst ? 0.0 : 0.1};
}

void KeepWorse(Difference& worst, const Difference& other) {
  const auto rank = [](const Difference& difference) {
    return std::pair(difference.diverges(), difference.error / (difference.tolerance + 1e-30));
  };
  if (rank(other) >= rank(worst)) worst = other;
}

class StageVerifier {
 public:
  StageVerifier(const StageRun& run, const Compilation& compilation, double float_tolerance)
      : run_(run),
        graph_(run.program->graph()),
        flow_(graph_),
        known_(graph_),
        devices_(graph_.nodes.size()),
        choice_(compilation.devices()),
        options_(compilation.options()),
        float_tolerance_(float_tolerance) {
    options_.cache_dir.clear();
    options_.log_placement = false;
    for (const auto& [device, nodes] : run.program->placement().parts) {
      for (const size_t node : nodes) devices_[node] = device;
    }
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      Tensor& input = known_[graph_.inputs[i]];
      input.data = Buffer::Borrow(
          {static_cast<const std::byte*>(run.inputs[i]), static_cast<size_t>(input.byte_size())});
    }
  }

  Status AddTo(Verification& verification) {
    std::optional<Difference>& first = verification.first_divergence;
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      const Node& node = graph_.nodes[i];
      const std::vector<Buffer> values = NNF_TRY(EvaluateNode(known_, node));
      for (size_t k = 0; k < values.size(); ++k) known_[node.outputs[k]].data = values[k];
      const Difference& layer = verification.layers.emplace_back(At(i, RunAlone(i)));
      if (!first && layer.diverges()) first = layer;
    }
    const Difference whole = CompareAll(graph_.outputs, run_.outputs, Measure::kMean);
    KeepWorse(verification.whole, whole);
    if (!first && whole.diverges()) first = FindOnset(whole);
    return {};
  }

 private:
  Difference At(size_t node, Result<Difference> result) const {
    Difference difference = result ? *result : Difference{.failure = result.error().message};
    difference.node = graph_.nodes[node].label;
    difference.device = devices_[node]->info().name;
    return difference;
  }

  Difference CompareAll(std::span<const TensorId> ids, std::span<void* const> results,
                        Measure measure) const {
    Difference worst;
    for (size_t i = 0; i < ids.size(); ++i) {
      KeepWorse(worst, Compare(known_[ids[i]], results[i], measure, float_tolerance_));
    }
    return worst;
  }

  Result<Difference> Run(const Program& program, const Boundary& boundary, Measure measure) const {
    std::vector<const void*> inputs;
    for (const TensorId id : boundary.inputs) inputs.push_back(known_[id].data.data());
    std::vector<Storage> memory;
    std::vector<void*> outputs;
    for (const TensorId id : boundary.outputs) {
      outputs.push_back(memory.emplace_back(graph_[id].byte_size()).data());
    }
    NNF_TRY(NNF_TRY(program.NewRunner())->Run(inputs, outputs));
    return CompareAll(boundary.outputs, outputs, measure);
  }

  Result<Difference> RunAlone(size_t node) const {
    const Boundary boundary = flow_.BoundaryOf({node});
    WeightCache weights;
    const std::unique_ptr<Program> program =
        NNF_TRY(devices_[node]->Compile(ExtractGraph(graph_, {node}, boundary), options_, weights));
    return Run(*program, boundary, Measure::kWorst);
  }

  Result<Difference> RunUpTo(size_t last) const {
    NodeList nodes(last + 1);
    std::iota(nodes.begin(), nodes.end(), 0);
    const Boundary boundary = flow_.BoundaryOf(nodes);
    const Graph start = ExtractGraph(graph_, nodes, boundary);
    Target target(start, choice_, options_);
    const std::unique_ptr<Program> program = NNF_TRY(SplitProgram::Create(start, target));
    return Run(*program, boundary, Measure::kMean);
  }

  // Bisects for the shortest start of the graph that diverges.
  Difference FindOnset(const Difference& whole) const {
    size_t high = graph_.nodes.size() - 1;
    Difference onset = At(high, whole);
    for (size_t low = 0; low < high;) {
      const size_t middle = std::midpoint(low, high);
      const Difference difference = At(middle, RunUpTo(middle));
      if (difference.diverges()) {
        onset = difference;
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return onset;
  }

  const StageRun& run_;
  const Graph& graph_;
  Dataflow flow_;
  Graph known_;  // The same, with the reference's values as constants.
  std::vector<const Device*> devices_;
  const DeviceChoice& choice_;
  Options options_;
  double float_tolerance_;
};

}  // namespace

Result<Verification> VerifyLastRun(const Execution& execution, double float_tolerance) {
  const KernelFloatMode float_mode;
  Verification verification;
  for (const StageRun& run : execution.stages()) {
    NNF_TRY(StageVerifier(run, execution.compilation(), float_tolerance).AddTo(verification));
  }
  return verification;
}

}  // namespace nnferry
