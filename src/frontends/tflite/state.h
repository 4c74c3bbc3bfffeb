#pragma once

#include <map>
#include <string>

#include "graph/graph.h"

namespace nnferry::tflite {

// Follows what operators change in place (resource variables, stateful tensors and random streams)
// through a graph in which each tensor is written once.
class State {
 public:
  struct Entry {
    TensorId first;  // The value that the graph is given, unless it is written before it is read.
    TensorId last;
    Shape shape;  // As it is declared.
  };
  using Entries = std::map<std::string, Entry>;

  explicit State(Graph& graph) : graph_(graph) {}

  TensorId Read(const std::string& name, const TensorType& type, const Shape& shape) {
    if (const auto known = entries_.find(name); known != entries_.end()) return known->second.last;
    const TensorId given = graph_.Add({.type = type});
    entries_.emplace(name, Entry{given, given, shape});
    return given;
  }

  void Write(const std::string& name, TensorId value, const Shape& shape) {
    entries_.emplace(name, Entry{kNoTensor, value, shape}).first->second.last = value;
  }

  const Entries& entries() const { return entries_; }

 private:
  Graph& graph_;
  Entries entries_;
};

}  // namespace nnferry::tflite
