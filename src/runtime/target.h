#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "runtime/device.h"
#include "runtime/model_digest.h"
#include "runtime/weight_cache.h"

namespace nnferry {

// The devices and options that one model is compiled for, with each device's cache. Thread-safe.
class Target {
 public:
  // `model` outlives it.
  Target(const Graph& model, DeviceChoice devices, Options options);

  const DeviceChoice& devices() const { return devices_; }
  const Options& options() const { return options_; }

  Result<std::unique_ptr<Program>> Compile(const Device& device, Graph graph);

  // False if the subject has been raised before, as it would be for each new shape.
  bool IsNews(const std::string& subject);

 private:
  WeightCache NewCache(const Device& device) const;

  DeviceChoice devices_;
  Options options_;
  std::optional<ModelDigest> digest_;  // With a `cache_dir`.

  std::mutex mutex_;
  std::map<const Device*, WeightCache> caches_;
  std::set<std::string> subjects_;
};

}  // namespace nnferry
