#include "devices/vulkan/upload.h"

#include <algorithm>
#include <map>
#include <utility>

#include "devices/vulkan/commands.h"
#include "runtime/digest.h"

namespace nnferry::vulkan {
namespace {

// Uploads go in batches, which bounds the staging memory, and each batch is one allocation.
constexpr int64_t kBatchBytes = 64 << 20;
// A smaller constant is not shared: it is often the same in unrelated models, and would keep
// another's whole batch alive.
constexpr int64_t kLeastSharedBytes = 4096;

// Something to put on the GPU: data as it is, or the result of a dispatch.
struct Item {
  Region* region;
  Buffer data;
  const Dispatch* dispatch = nullptr;
  vk::Pipeline pipeline;
  std::string key;  // If it is shared.
};

class Uploader {
 public:
  Uploader(Gpu& gpu, const Plan& plan) : gpu_(gpu), plan_(plan) {}

  void Add(Item item) {
    const int64_t bytes = item.dispatch != nullptr ? plan_.blocks[item.dispatch->output].bytes
                                                   : static_cast<int64_t>(item.data.size());
    if (bytes >= kLeastSharedBytes) {
      item.key = KeyOf(item);
      if (const std::optional<Region> resident = gpu_.FindResident(item.key)) {
        *item.region = *resident;
        return;
      }
    }
    if (kept_bytes_ + bytes > kBatchBytes) Flush();
    *item.region = {nullptr, kept_bytes_, bytes};
    kept_bytes_ += gpu_.Padded(bytes);
    items_.push_back(std::move(item));
  }

  void Flush() {
    if (items_.empty()) return;
    const std::shared_ptr<const Allocation> kept = gpu_.Allocate(kept_bytes_, Gpu::Memory::kDevice);
    std::vector<std::pair<std::string, Region>> residents;
    for (const Item& item : items_) {
      item.region->allocation = kept;
      if (!item.key.empty()) residents.emplace_back(item.key, *item.region);
    }
    Transfer();
    gpu_.AddResidents(residents);
    items_.clear();
    kept_bytes_ = 0;
  }

 private:
  // Keys are of contents, since a front end may free borrowed weights and reuse their address.
  std::string KeyOf(const Item& item) const {
    if (item.dispatch == nullptr) return Digest().AddBytes(item.data.bytes()).ToHex();
    Digest digest;
    digest.AddText(item.dispatch->shader->name).AddRange(item.dispatch->constants);
    for (const Buffer& source : SourcesOf(item)) digest.AddBytes(source.bytes());
    return digest.ToHex();
  }

  // The data, or the dispatch's parameters and then its inputs.
  std::vector<Buffer> SourcesOf(const Item& item) const {
    if (item.dispatch == nullptr) return {item.data};
    std::vector<Buffer> sources = {item.dispatch->Parameters()};
    for (const BlockId id : item.dispatch->inputs) {
      if (id != kNoBlock) sources.push_back(plan_.blocks[id].data);
    }
    return sources;
  }

  // Copies the sources of every item into one buffer that the GPU can read.
  std::vector<std::vector<Region>> Stage(Region& whole) const {
    std::vector<std::vector<Region>> staged;
    std::vector<Buffer> all;
    for (const Item& item : items_) {
      std::vector<Region>& regions = staged.emplace_back();
      for (const Buffer& source : SourcesOf(item)) {
        regions.push_back({nullptr, whole.bytes, static_cast<int64_t>(source.size())});
        whole.bytes += gpu_.Padded(regions.back().bytes);
        all.push_back(source);
      }
    }
    whole.allocation = gpu_.Allocate(whole.bytes, Gpu::Memory::kHost);
    auto source = all.begin();
    for (std::vector<Region>& regions : staged) {
      for (Region& region : regions) {
        region.allocation = whole.allocation;
        std::ranges::copy(source++->bytes(), region.mapped());
      }
    }
    return staged;
  }

  void Transfer() const {
    Region staging;
    const std::vector<std::vector<Region>> staged = Stage(staging);
    // Packing reads all over its source, which is slow across a bus.
    Region local = staging;
    Commands commands(gpu_, items_.size());
    if (!gpu_.adapter().hardware.shares_memory) {
      local.allocation = gpu_.Allocate(staging.bytes, Gpu::Memory::kDevice);
      commands.Copy(staging, local);
      commands.AwaitAll();
    }
    for (size_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      auto source = staged[i].begin();
      const auto next = [&] { return Region{local.allocation, source->offset, source++->bytes}; };
      const Region first = next();
      if (item.dispatch == nullptr) {
        commands.Copy(first, *item.region);
        continue;
      }
      std::map<BlockId, Region> regions = {{item.dispatch->output, *item.region}};
      for (const BlockId id : item.dispatch->inputs) {
        if (id != kNoBlock) regions[id] = next();
      }
      commands.Add(*item.dispatch, item.pipeline, first, [&](BlockId id) { return regions[id]; });
    }
    commands.AwaitAll();
    commands.End();
    commands.Run();
  }

  Gpu& gpu_;
  const Plan& plan_;
  std::vector<Item> items_;
  int64_t kept_bytes_ = 0;
};

}  // namespace

Uploaded Upload(Gpu& gpu, Plan& plan, const DiskCache* disk) {
  const std::vector<vk::Pipeline> pipelines = gpu.PipelinesFor(plan.dispatches, disk);
  Uploaded uploaded{.blocks = std::vector<Region>(plan.blocks.size())};
  // The uploader keeps pointers into it.
  uploaded.parameters.reserve(plan.dispatches.size());
  Uploader uploader(gpu, plan);
  std::vector<Dispatch> left;
  std::vector<bool> is_added(plan.blocks.size());
  for (size_t i = 0; i < plan.dispatches.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    if (plan.RunsOnce(dispatch)) {
      uploader.Add({&uploaded.blocks[dispatch.output], {}, &dispatch, pipelines[i]});
      continue;
    }
    for (const BlockId id : dispatch.inputs) {
      if (id == kNoBlock || !plan.blocks[id].data || is_added[id]) continue;
      is_added[id] = true;
      uploader.Add({&uploaded.blocks[id], plan.blocks[id].data});
    }
    uploader.Add({&uploaded.parameters.emplace_back(), dispatch.Parameters()});
    uploaded.pipelines.push_back(pipelines[i]);
    left.push_back(dispatch);
  }
  uploader.Flush();
  plan.dispatches = std::move(left);
  for (Block& block : plan.blocks) block.data = {};
  return uploaded;
}

}  // namespace nnferry::vulkan
