#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "ops/binary.h"
#include "ops/convert.h"
#include "ops/lookup.h"
#include "ops/unary.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

constexpr int64_t kByteValues = 256;

Lookup::Table IdentityTable() {
  Lookup::Table table;
  std::iota(table.begin(), table.end(), 0);
  return table;
}

bool IsElementwise(const Node& node) {
  return node.As<Unary>() != nullptr || node.As<Binary>() != nullptr ||
         node.As<Convert>() != nullptr || node.As<Cast>() != nullptr ||
         node.As<Lookup>() != nullptr;
}

bool RepeatsOneValue(const Tensor& constant) {
  const std::span<const std::byte> bytes = constant.data.bytes();
  const auto step = static_cast<size_t>(constant.type.element_size());
  return !bytes.empty() && std::memcmp(bytes.data(), bytes.data() + step, bytes.size() - step) == 0;
}

// Runs elementwise nodes, by their own evaluation, on all 256 values of the byte they come from.
class Tabulator {
 public:
  void Visit(Rewriter& rewriter, Node& node) {
    if (!IsElementwise(node)) return;
    const std::optional<Function> function = Tabulate(rewriter, node);
    if (!function) return;
    functions_[node.outputs[0]] = *function;
    if (!rewriter.tensor(node.outputs[0]).type.is_byte()) return;

    Lookup::Table table;
    std::ranges::copy(function->values.as<uint8_t>(), table.begin());
    if (table == IdentityTable()) {
      rewriter.MakeReshape(node, function->source);
    } else {
      node.op = std::make_shared<Lookup>(table);
      node.inputs = {function->source};
    }
  }

 private:
  struct Function {
    TensorId source;
    Buffer values;  // One for each value of the source.
  };

  std::optional<Function> Tabulate(const Rewriter& rewriter, const Node& node) {
    TensorId source = kNoTensor;
    std::vector<Input> inputs;
    for (const TensorId id : node.inputs) {
      const Tensor& tensor = rewriter.tensor(id);
      if (tensor.type.is_per_channel()) return std::nullopt;
      if (tensor.is_constant()) {
        if (!RepeatsOneValue(tensor)) return std::nullopt;
        inputs.push_back({&tensor.type, {}, tensor.data.data()});
        continue;
      }
      if (tensor.type.is_byte()) functions_.try_emplace(id, Function{id, identity_});
      const auto known = functions_.find(id);
      if (known == functions_.end()) return std::nullopt;
      if (source != kNoTensor && source != known->second.source) return std::nullopt;
      source = known->second.source;
      inputs.push_back({&tensor.type, {kByteValues}, known->second.values.data()});
    }
    const Tensor& result = rewriter.tensor(node.outputs[0]);
    if (source == kNoTensor || rewriter.shape(source) != result.shape) return std::nullopt;

    Storage values(kByteValues * result.type.element_size());
    const Storage scratch(node.op->ScratchBytes(inputs));
    const Output outputs[] = {{&result.type, {kByteValues}, values.data()}};
    // A value that the node refuses, such as a zero divisor, may never occur in a run.
    if (!node.op->Evaluate(inputs, outputs, {scratch.data(), scratch.size()})) return std::nullopt;
    return Function{source, Buffer(std::move(values))};
  }

  Buffer identity_ = Buffer::CopyOf(IdentityTable());
  std::unordered_map<TensorId, Function> functions_;
};

}  // namespace

void TabulateBytes(Graph& graph) {
  Tabulator tabulator;
  Rewriter::Run(graph, [&](Rewriter& rewriter, Node& node) { tabulator.Visit(rewriter, node); });
}

}  // namespace nnferry
