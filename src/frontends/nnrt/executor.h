#pragma once

#include <list>
#include <optional>

#include "frontends/nnrt/job_queue.h"
#include "frontends/nnrt/session.h"

namespace nnferry::nnrt {

// What the deprecated calls have set for one input or output.
struct Binding {
  struct Memory {
    explicit Memory(size_t size) : storage(size), handle{storage.data(), size} {}

    Storage storage;
    OH_NN_Memory handle;
  };

  std::span<std::byte> bytes;  // Empty until it is set.
  Shape shape;                 // Of an input.
  Storage copy;                // Of an input that was given by value.
  std::list<Memory> memories;
};

struct DimRange {
  std::vector<size_t> least;
  std::vector<size_t> greatest;
};

}  // namespace nnferry::nnrt

struct OH_NNExecutor {
  // Queued runs share it.
  std::shared_ptr<nnferry::nnrt::Session> session;
  std::vector<nnferry::nnrt::DimRange> ranges;
  std::vector<nnferry::nnrt::Binding> inputs;
  std::vector<nnferry::nnrt::Binding> outputs;
  NN_OnRunDone on_run_done = nullptr;
  // It goes first, while callbacks can still use the rest.
  nnferry::nnrt::JobQueue queue;
};
