#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace nnferry {

class Device;

// What a node of a specialised graph asks of any device. Cost estimates start from it.
struct Work {
  double multiply_adds = 0;
  double bytes = 0;         // Read and written.
  bool is_integer = false;  // Whether the products are of bytes.
};

Work WorkOf(const Graph& graph, const Node& node);

// The most that one thread of a device does in a second.
struct Roof {
  double float_multiply_adds;
  double integer_multiply_adds;
  double bytes;

  double Seconds(const Work& work) const;
};

// A piece of a program that is timed as one: a node, with any that were fused into it.
struct Operation {
  Operation() = default;
  Operation(const Graph& graph, const Node& node, std::string kernel);

  std::string label;
  std::string shapes;  // "[1, 7, 7, 960] -> [1, 7, 7, 320]"
  std::string kernel;
  Work work;
  int threads = 1;
  double seconds = 0;
  const Device* device = nullptr;  // The runtime fills it in.
};
using Profile = std::vector<Operation>;

}  // namespace nnferry
