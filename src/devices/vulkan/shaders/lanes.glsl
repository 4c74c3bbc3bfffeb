// A workgroup works on several items, each with kLanes of its threads: a power of two. They combine
// their results through shared memory, which needs no subgroup of any size.

// Defined by the shader. `step` tells its reductions apart.
uvec2 Combine(int step, uvec2 a, uvec2 b);

// Threads that are neighbours read neighbouring elements: of one item, or else of several.
CONSTANT(kLanesAdjoin, kLanesAdjoinId);
const bool kLanesAreNeighbours = kLanesAdjoin != 0;
const int kItems = kThreads / kLanes;

shared uvec2 lane_results[kThreads];

int Lane() { return kLanesAreNeighbours ? Thread() % kLanes : Thread() / kItems; }

int Item() {
  return Workgroup() * kItems + (kLanesAreNeighbours ? Thread() / kLanes : Thread() % kItems);
}

// Every thread of the workgroup calls it, and each gets the result of its item.
uvec2 AcrossLanes(int step, uvec2 value) {
  if (kLanes == 1) return value;
  const int spacing = kLanesAreNeighbours ? 1 : kItems;
  if (step > 0) barrier();
  lane_results[Thread()] = value;
  barrier();
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    if (Lane() < distance) {
      value = Combine(step, value, lane_results[Thread() + distance * spacing]);
      lane_results[Thread()] = value;
    }
    barrier();
  }
  return lane_results[Thread() - Lane() * spacing];
}
