#include "devices/vulkan/tiling.h"

#include <algorithm>
#include <limits>

#include "base/integer_math.h"
#include "devices/vulkan/lowering.h"

namespace nnferry::vulkan {
namespace {

// Large tiles load the least, and small ones fill a GPU and waste the least at the edges. The last
// fits every GPU.
constexpr Tiling kTiles[] = {
    {.row_threads = 16, .lanes = 16, .thread_rows = 8, .thread_quads = 2},  // 128 by 128
    {.row_threads = 16, .lanes = 16, .thread_rows = 8, .thread_quads = 1},  // 128 by 64
    {.row_threads = 16, .lanes = 16, .thread_rows = 4, .thread_quads = 1},  // 64 by 64
    {.row_threads = 16, .lanes = 8, .thread_rows = 4, .thread_quads = 1},   // 64 by 32
    {.row_threads = 32, .lanes = 4, .thread_rows = 4, .thread_quads = 1},   // 128 by 16
    {.row_threads = 64, .lanes = 1, .thread_rows = 1, .thread_quads = 1},   // 64 by 4
    {.row_threads = 4, .lanes = 16, .thread_rows = 1, .thread_quads = 1},   // 4 by 64
    {.row_threads = 16, .lanes = 8, .thread_rows = 2, .thread_quads = 1},   // 32 by 32
};

constexpr int kMostStepUnits = 4;
constexpr int64_t kMostSplits = 64;
constexpr int64_t kUnitBytes = 16;

// The model's GPU is made of cores with this many lanes, and a workgroup stays on one of them.
constexpr int kCoreLanes = 128;
constexpr double kMostResident = 512;
// What a unit's load costs in instructions of one lane: shared memory gives a core 8 to 16 units
// in a cycle, and the L2 cache about 3.
constexpr double kSharedLoad = 8;
constexpr double kGlobalLoad = 40;
constexpr double kEpilogue = 16;  // For each element.
// No step is quicker than a load from memory and two barriers.
constexpr double kStepCycles = 600;

bool Fits(const Hardware& hardware, const ProductSize& size, const Tiling& tiling) {
  constexpr int64_t kGaps = 10;
  const int sums = tiling.thread_rows * 4 * tiling.thread_quads;
  return tiling.row_threads * tiling.lanes <= hardware.most_threads &&
         (tiling.rows() + tiling.columns() + kGaps) * tiling.step_units * kUnitBytes <=
             hardware.shared_bytes &&
         sums <= std::max(16, hardware.most_sums / size.registers);
}

double Seconds(const Hardware& hardware, const ProductSize& size, const Tiling& tiling) {
  const auto outputs = static_cast<double>(tiling.rows() * tiling.columns());
  const double unit = outputs * size.instructions +
                      kSharedLoad * tiling.row_threads * tiling.lanes *
                          (tiling.thread_rows + 4 * tiling.thread_quads) +
                      kGlobalLoad * static_cast<double>(tiling.rows() + tiling.columns());
  const int64_t workgroups = size.matrices * CeilDiv(size.rows, tiling.rows()) *
                             CeilDiv(size.columns, tiling.columns()) * tiling.splits;
  const auto rounds = static_cast<double>(CeilDiv(workgroups, CeilDiv(hardware.lanes, kCoreLanes)));
  const auto units = static_cast<double>(tiling.split_units);
  // A core's lanes stall less the more threads it has to turn to, of which its registers hold few.
  const double lanes = std::min(hardware.lanes, kCoreLanes);
  const double resident = std::min(rounds * tiling.row_threads * tiling.lanes, kMostResident);
  const double busy = rounds * (units * unit + outputs * kEpilogue) * (1 / lanes + 1 / resident);
  return std::max(busy, (units / tiling.step_units + 1) * kStepCycles) / hardware.hertz;
}

}  // namespace

Tiling ChooseTiling(const Hardware& hardware, const ProductSize& size) {
  const int64_t part_bytes = size.matrices * size.rows * CeilDiv(size.columns, 4) * kUnitBytes;
  Tiling best{};
  double least = std::numeric_limits<double>::infinity();
  for (Tiling tiling : kTiles) {
    tiling.step_units = size.units > 2 ? kMostStepUnits : 2;
    if (!Fits(hardware, size, tiling)) continue;
    const int64_t steps = CeilDiv(size.units, tiling.step_units);
    for (int64_t splits = 1; splits <= std::min(steps, kMostSplits); splits *= 2) {
      if (splits > 1 && splits * part_bytes > hardware.most_tensor_bytes) break;
      tiling.split_units = CeilDiv(steps, splits) * tiling.step_units;
      tiling.splits = CeilDiv(size.units, tiling.split_units);
      tiling.turns = CeilDiv(steps, splits) * (tiling.step_units + 2);
      double seconds = tiling.seconds = Seconds(hardware, size, tiling);
      if (splits > 1) {
        seconds += hardware.dispatch_seconds +
                   static_cast<double>(2 * tiling.splits * part_bytes) / hardware.bytes_per_second;
      }
      // One that loops too long will be refused, so it is the last resort.
      if (tiling.turns > kMostTurns) seconds = std::numeric_limits<double>::max();
      if (seconds < least) best = tiling;
      least = std::min(least, seconds);
    }
  }
  return best;
}

}  // namespace nnferry::vulkan
