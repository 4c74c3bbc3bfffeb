#pragma once

#include <string>
#include <unordered_set>

#include "runtime/device.h"

namespace nnferry {

// The labels of the nodes that none of the devices is sure to run, for inputs of the shapes that
// the graph declares. Only a processor is sure of a node whose shapes are not known before a run.
Result<std::unordered_set<std::string>> UnsupportedLabels(Graph graph, const Devices& devices);

}  // namespace nnferry
