#include "runtime/partitioner.h"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <numeric>
#include <utility>

namespace nnferry {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
// Estimates are rough, and a cut also ends whatever was fused across it.
constexpr double kWorthMoving = 0.8;

class Partitioner {
 public:
  Partitioner(const Graph& graph, const DeviceChoice& choice, const Options& options)
      : graph_(graph),
        choice_(choice),
        options_(options),
        owners_(graph.nodes.size()),
        seconds_(graph.nodes.size(), kNever) {
    result_.refusals.resize(graph.nodes.size());
  }

  Result<Partitioning> Run() && {
    for (const auto& device : choice_.named) TakeAll(*device);
    if (choice_.candidates.size() == 1) {
      TakeAll(*choice_.candidates.front());
    } else {
      ShareByCost();
    }
    const auto orphan = std::ranges::find(owners_, nullptr);
    if (orphan != owners_.end()) return Refused(orphan - owners_.begin());
    Group();
    if (choice_.fallback) Limit();
    return std::move(result_);
  }

 private:
  // Some nodes that a device would take over, and what that would gain.
  struct Bid {
    NodeList nodes;
    double seconds = 0;
    double present_seconds = 0;

    bool wins() const { return seconds < kWorthMoving * present_seconds; }
  };

  const Dataflow& flow() {
    if (!flow_) flow_.emplace(graph_);
    return *flow_;
  }

  void Refuse(size_t node, const Device& device, std::string reason) {
    result_.refusals[node].push_back({&device, std::move(reason)});
  }

  Failure Refused(size_t node) const {
    std::string message = graph_.nodes[node].label;
    const char* separator = "";
    for (const Refusal& refusal : result_.refusals[node]) {
      message += fmt::format("{} on {}: {}", std::exchange(separator, ";"),
                             refusal.device->info().name, refusal.reason);
    }
    const bool was_required = options_.require_full_delegation;
    return Unsupported("{}{}", was_required ? "require_full_delegation: " : "", message);
  }

  void TakeAll(const Device& device) {
    for (size_t i = 0; i < owners_.size(); ++i) {
      if (owners_[i] != nullptr) continue;
      const Status accepted = device.Accepts(graph_, graph_.nodes[i]);
      if (accepted) owners_[i] = &device;
      if (!accepted) Refuse(i, device, accepted.error().message);
    }
  }

  // Each node starts on the first device that takes it, and later ones bid for it. A bid does not
  // count the overhead that it would save, so those that have none go first.
  void ShareByCost() {
    NodeList open;
    for (size_t i = 0; i < owners_.size(); ++i) {
      if (owners_[i] == nullptr) open.push_back(i);
    }
    if (open.empty()) return;
    Devices devices = choice_.candidates;
    std::ranges::stable_sort(devices, {},
                             [](const auto& d) { return d->overhead().launch_seconds; });
    for (const auto& device : devices) {
      const int threads = device->Threads(options_);
      std::vector<double> offers(owners_.size(), kNever);
      for (const size_t i : open) {
        const Result<Cost> cost = device->Estimate(graph_, graph_.nodes[i]);
        if (!cost) {
          Refuse(i, *device, cost.error().message);
        } else if (owners_[i] == nullptr) {
          owners_[i] = device.get();
          seconds_[i] = cost->seconds / threads;
        } else {
          offers[i] = cost->seconds / threads;
        }
      }
      Challenge(*device, offers);
    }
  }

  // Taking all that it can saves transfers; taking only what it does faster avoids its weak spots.
  void Challenge(const Device& device, const std::vector<double>& offers) {
    const auto gain = [](const std::vector<Bid>& bids) {
      double total = 0;
      for (const Bid& bid : bids) total += bid.wins() ? bid.present_seconds - bid.seconds : 0;
      return total;
    };
    const std::vector<Bid> all = Bids(device, offers, [&](size_t i) { return offers[i] < kNever; });
    const std::vector<Bid> faster =
        Bids(device, offers, [&](size_t i) { return offers[i] < seconds_[i]; });
    for (const Bid& bid : gain(faster) > gain(all) ? faster : all) {
      if (!bid.wins()) continue;
      for (const size_t i : bid.nodes) {
        owners_[i] = &device;
        seconds_[i] = offers[i];
      }
    }
    for (const Bid& bid : all) {
      const std::string reason =
          bid.wins() ? "it is estimated to be slower there"
                     : fmt::format(
                           "not worth it: its partition of {} node(s) is estimated at {:.3g} ms "
                           "there, transfers included, against {:.3g} ms",
                           bid.nodes.size(), bid.seconds * 1e3, bid.present_seconds * 1e3);
      for (const size_t i : bid.nodes) {
        if (owners_[i] != &device) Refuse(i, device, reason);
      }
    }
  }

  template <typename Predicate>
  std::vector<Bid> Bids(const Device& device, const std::vector<double>& offers,
                        const Predicate& is_wanted) {
    std::vector<int> wanted(offers.size());
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = is_wanted(i);
    const Overhead overhead = device.overhead();
    std::vector<Bid> bids;
    for (NodeList& nodes : flow().Group(wanted)) {
      if (wanted[nodes.front()] == 0) continue;
      const Boundary boundary = flow().BoundaryOf(nodes);
      int64_t bytes = 0;
      for (const TensorId id : boundary.inputs) bytes += graph_[id].byte_size();
      for (const TensorId id : boundary.outputs) bytes += graph_[id].byte_size();
      Bid bid{std::move(nodes),
              overhead.launch_seconds + overhead.seconds_per_byte * static_cast<double>(bytes)};
      for (const size_t i : bid.nodes) {
        bid.seconds += offers[i];
        bid.present_seconds += seconds_[i];
      }
      bids.push_back(std::move(bid));
    }
    return bids;
  }

  void Group() {
    std::vector<const Device*> devices;
    // Of two groupings that are as short, the one that it begins delegates fewer times.
    if (std::ranges::count(owners_, choice_.fallback.get()) > 0) devices = {choice_.fallback.get()};
    std::vector<int> colours;
    for (const Device* owner : owners_) {
      if (std::ranges::count(devices, owner) == 0) devices.push_back(owner);
      colours.push_back(static_cast<int>(std::ranges::find(devices, owner) - devices.begin()));
    }
    if (devices.size() == 1) {
      NodeList& nodes = result_.parts.emplace_back(Partitioning::Part{devices[0]}).nodes;
      nodes.resize(owners_.size());
      std::iota(nodes.begin(), nodes.end(), 0);
      return;
    }
    for (NodeList& nodes : flow().Group(colours)) {
      result_.parts.push_back({owners_[nodes.front()], std::move(nodes)});
    }
  }

  // A partition is worth the time of which it relieves the fallback.
  void Limit() {
    const Device& fallback = *choice_.fallback;
    std::vector<Partitioning::Part*> delegated;
    std::vector<PartitionWorth> worths;
    for (Partitioning::Part& part : result_.parts) {
      if (part.device == &fallback) continue;
      delegated.push_back(&part);
      double seconds = 0;
      for (const size_t i : part.nodes) {
        seconds += fallback.Estimate(graph_, graph_.nodes[i]).value().seconds;
      }
      worths.push_back({part.nodes.size(), seconds});
    }
    const std::vector<std::string> reasons = ApplyLimits(worths, options_);
    for (size_t i = 0; i < delegated.size(); ++i) {
      if (reasons[i].empty()) continue;
      for (const size_t node : delegated[i]->nodes) Refuse(node, *delegated[i]->device, reasons[i]);
      delegated[i]->device = &fallback;
    }
    JoinNeighbours();
  }

  void JoinNeighbours() {
    std::vector<Partitioning::Part> joined;
    for (Partitioning::Part& part : result_.parts) {
      if (joined.empty() || joined.back().device != part.device) joined.push_back({part.device});
      joined.back().nodes.insert(joined.back().nodes.end(), part.nodes.begin(), part.nodes.end());
    }
    for (Partitioning::Part& part : joined) std::ranges::sort(part.nodes);
    result_.parts = std::move(joined);
  }

  const Graph& graph_;
  const DeviceChoice& choice_;
  const Options& options_;
  std::optional<Dataflow> flow_;  // A model on one device needs none.
  // By node.
  std::vector<const Device*> owners_;
  std::vector<double> seconds_;
  Partitioning result_;
};

}  // namespace

Result<Partitioning> PartitionGraph(const Graph& graph, const DeviceChoice& devices,
                                    const Options& options) {
  return Partitioner(graph, devices, options).Run();
}

std::vector<std::string> ApplyLimits(std::span<const PartitionWorth> partitions,
                                     const Options& options) {
  std::vector<size_t> ranking(partitions.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater(), [&](size_t i) { return partitions[i].value; });
  std::vector<std::string> reasons(partitions.size());
  int kept = 0;
  for (const size_t i : ranking) {
    if (std::cmp_less(partitions[i].nodes, options.min_nodes_per_partition)) {
      reasons[i] = fmt::format("its partition has {} node(s), and min_nodes_per_partition is {}",
                               partitions[i].nodes, options.min_nodes_per_partition);
    } else if (options.max_delegated_partitions > 0 && ++kept > options.max_delegated_partitions) {
      reasons[i] = fmt::format("max_delegated_partitions is {}, and others are worth more",
                               options.max_delegated_partitions);
    }
  }
  return reasons;
}

std::vector<std::string> DescribePartitioning(const Graph& graph,
                                              const Partitioning& partitioning) {
  std::vector<std::string> lines;
  for (const auto& [device, nodes] : partitioning.parts) {
    lines.push_back(fmt::format("{} runs {} node(s), from {} to {}", device->info().name,
                                nodes.size(), graph.nodes[nodes.front()].label,
                                graph.nodes[nodes.back()].label));
    for (const size_t node : nodes) {
      for (const Refusal& refusal : partitioning.refusals[node]) {
        lines.push_back(fmt::format("  {} is not on {}: {}", graph.nodes[node].label,
                                    refusal.device->info().name, refusal.reason));
      }
    }
  }
  return lines;
}

void LogPlacement(const std::string& line) { std::fprintf(stderr, "nnferry: %s\n", line.c_str()); }

}  // namespace nnferry
