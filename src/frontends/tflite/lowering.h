#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "frontends/tflite/source.h"
#include "frontends/tflite/state.h"
#include "ops/interpret.h"

namespace nnferry::tflite {

// What a source says of a tensor, beyond what the graph keeps.
struct Declaration {
  Shape shape;
  bool is_packed = false;             // Its values have four bits or fewer.
  TensorId block_scales = kNoTensor;  // [rows, blocks], for a matrix that then has a plain type.
};

// Translates a Source's operators into nodes of one graph. What it makes holds for inputs of any
// shape, so only constants get one.
class Lowering {
 public:
  explicit Lowering(Source& source);

  // For a subgraph that one of the operators calls. An inline one adds to this graph and state.
  Result<std::unique_ptr<Lowering>> Nested(const SourceSubgraph& subgraph, int32_t index,
                                           bool is_inline);

  // Appends the operator's nodes, validated. On failure it appends none, and can go on.
  Status Lower(int32_t operator_index);

  // The graph's tensor for one of the source's, which is added when it is first asked for.
  Result<TensorId> Import(int32_t tensor_index);
  // The same, or what an operator has since left in that tensor, which is then its state.
  Result<TensorId> Latest(int32_t tensor_index);
  void Update(int32_t tensor_index, TensorId value);
  // Corrects the element type that an imported tensor declares.
  Status Retype(int32_t tensor_index, DataType type);
  // Says that the caller sets a tensor, which therefore keeps nothing from run to run.
  void MarkInput(int32_t tensor_index) { inputs_.insert(tensor_index); }

  // A file cannot tell an empty constant from a tensor without data. Call it on the whole graph.
  void DefineEmptyConstants();

  // A tensor that was not imported declares nothing.
  const Declaration& declared(TensorId id) const;
  const Shape& declared_shape(TensorId id) const { return declared(id).shape; }

  // A name for state that belongs to this subgraph.
  std::string LocalName(std::string_view name) const {
    return fmt::format("#{} {}", subgraph_, name);
  }
  State& state() { return scope_->state; }
  // The names of resource variables, by the source's index of a handle.
  std::map<int32_t, std::string>& handles() { return handles_; }
  std::map<std::string, Value>& initial_values() { return model_->initial_values; }

  Source& source() { return source_; }
  Graph& graph() { return scope_->graph; }
  const Graph& graph() const { return scope_->graph; }

 private:
  struct Model {
    std::map<std::string, Value> initial_values;
    int64_t nested_operators = 0;
  };
  struct Scope {
    Graph graph;
    State state{graph};
    std::unordered_map<TensorId, Declaration> declarations;
  };

  Result<TensorId> Add(int32_t tensor_index);
  bool HasHalfOperand(const SourceOperator& op) const;
  Status Translate(int32_t index, const SourceOperator& op, const std::string& label,
                   bool through_float32);

  Source& source_;
  std::shared_ptr<Model> model_;
  std::shared_ptr<Scope> scope_;
  int depth_ = 0;
  int32_t subgraph_ = -1;
  std::string prefix_;  // Of labels.
  // These go by the source's index.
  std::unordered_map<int32_t, TensorId> ids_;
  std::unordered_map<int32_t, TensorId> updated_;
  std::unordered_set<int32_t> inputs_;
  std::map<int32_t, std::string> handles_;
};

}  // namespace nnferry::tflite
