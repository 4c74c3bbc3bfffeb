#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "runtime/options.h"
#include "runtime/work.h"

namespace nnferry {

class WeightCache;

// Runs a Program, with scratch memory of its own. One thread uses it at a time.
class Runner {
 public:
  virtual ~Runner() = default;

  // The buffers are dense, in the graph's order, and aligned for their types. No output overlaps
  // another buffer. No byte outside them is touched, and nothing is allocated, unless there
  // is a profile to append the operations' times to.
  virtual Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
                     Profile* profile = nullptr) = 0;
};

// A graph compiled for one device and one set of shapes. It is immutable, and threads share it.
class Program {
 public:
  virtual ~Program() = default;

  // The runner must not outlive the program.
  virtual Result<std::unique_ptr<Runner>> NewRunner() const = 0;
};

struct DeviceInfo {
  enum class Type { kCpu, kGpu, kAccelerator };

  std::string name;
  Type type;
  std::string description;
};

struct Cost {
  double seconds;
};

// Devices see specialised graphs only: validated, with every shape known, constants folded, and
// no variables. Each output is a distinct tensor that a node writes. All methods are thread-safe.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  // The time that the node would take, or the reason why this device cannot run it. What a device
  // accepts here, it compiles.
  virtual Result<Cost> Estimate(const Graph& graph, const Node& node) const = 0;

  // Times the device at its best, which takes some milliseconds.
  virtual std::optional<Roof> MeasureRoof() const { return std::nullopt; }

  // `weights` is shared by the programs of one model, so that a new shape packs nothing again.
  virtual Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                                   WeightCache& weights) const = 0;
};

using Devices = std::vector<std::shared_ptr<const Device>>;

// An unknown name is an error that lists the devices.
Result<std::shared_ptr<const Device>> FindDevice(const Devices& devices, std::string_view name);

}  // namespace nnferry
