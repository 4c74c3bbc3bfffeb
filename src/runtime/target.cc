#include "runtime/target.h"

#include "runtime/build_identity.h"
#include "runtime/disk_cache.h"

namespace nnferry {

Target::Target(const Graph& model, DeviceChoice devices, Options options)
    : devices_(std::move(devices)), options_(std::move(options)) {
  if (!options_.cache_dir.empty()) digest_.emplace(model);
}

Result<std::unique_ptr<Program>> Target::Compile(const Device& device, Graph graph) {
  const std::lock_guard lock(mutex_);
  auto cache = caches_.find(&device);
  if (cache == caches_.end()) cache = caches_.emplace(&device, NewCache(device)).first;
  cache->second.Prune();
  return CatchAll([&] { return device.Compile(std::move(graph), options_, cache->second); });
}

bool Target::IsNews(const std::string& subject) {
  const std::lock_guard lock(mutex_);
  return subjects_.insert(subject).second;
}

WeightCache Target::NewCache(const Device& device) const {
  if (!digest_) return {};
  const DeviceInfo& info = device.info();
  Digest key = BuildIdentity();
  key.Add(digest_->whole()).AddText(info.name).AddText(info.description).AddText(info.version);
  // The other options decide only what a device is given.
  key.AddText(options_.cache_token).Add(options_.num_threads).Add(options_.allow_fp16);
  key.Add(options_.low_memory).Add(options_.allow_dynamic_dimensions).Add(options_.use_burst_mode);
  key.Add(options_.execution_preference).Add(options_.execution_priority);
  return {std::make_shared<DiskCache>(options_.cache_dir, key), *digest_};
}

}  // namespace nnferry
