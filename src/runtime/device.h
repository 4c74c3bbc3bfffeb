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
  // Whatever else its compiled forms depend on, such as a driver's version. With the name and the
  // description, it is part of the cache's keys.
  std::string version;
  // Never chosen by cost or by type: a software driver, or a reference.
  bool only_when_named = false;
};

// "cpu", "gpu" or "accelerator".
std::string_view NameOf(DeviceInfo::Type type);

struct Cost {
  double seconds;
};

// What each run of a partition costs, beyond its nodes.
struct Overhead {
  double launch_seconds = 0;
  double seconds_per_byte = 0;  // Of its inputs and outputs.
};

// Devices see specialised graphs only: validated, with every shape known, constants folded, and
// no variables. Each output is a distinct tensor that a node writes. All methods are thread-safe.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  // The time that the node would take, or the reason why this device cannot run it, which names the
  // operand at fault. What a device accepts here, it compiles.
  virtual Result<Cost> Estimate(const Graph& graph, const Node& node) const = 0;

  // Whether Estimate would succeed. A device whose times are dear to learn overrides it, since
  // nothing else is asked of one that has no rival.
  virtual Status Accepts(const Graph& graph, const Node& node) const;

  virtual Overhead overhead() const { return {}; }

  // How many of the host's threads share the times that Estimate gives.
  virtual int Threads(const Options& /*options*/) const { return 1; }

  // Times the device at its best, which takes some milliseconds.
  virtual std::optional<Roof> MeasureRoof() const { return std::nullopt; }

  // `weights` is shared by the programs of one model, so that a new shape packs nothing again. It
  // also leads to the cache on disk.
  virtual Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                                   WeightCache& weights) const = 0;
};

using Devices = std::vector<std::shared_ptr<const Device>>;

// The devices that a model may use.
struct DeviceChoice {
  // Each in turn takes all that it can.
  Devices named;
  // These share the rest, by estimated cost.
  Devices candidates;
  // Takes any node, and so the partitions that fail elsewhere. Without it, a failure is an error.
  std::shared_ptr<const Device> fallback;
};

// Null if none has that name.
std::shared_ptr<const Device> FindDevice(const Devices& devices, std::string_view name);

}  // namespace nnferry
