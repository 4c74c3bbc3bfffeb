#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace nnferry {

class DiskCache;
class ModelDigest;

// The forms that a device has made of a model's constants. One compilation uses it at a time.
class WeightCache {
 public:
  WeightCache() = default;
  // Keeps the forms on disk too. `model` outlives it.
  WeightCache(std::shared_ptr<const DiskCache> disk, const ModelDigest& model)
      : disk_(std::move(disk)), model_(&model) {}

  // The form of `source` that `layout` names, which `make` builds the first time. The name must
  // cover everything but the source's bytes that the result depends on.
  Buffer Get(const Buffer& source, std::string layout, FunctionRef<Buffer()> make);

  // For whatever else the device would keep between processes. Null without `cache_dir`.
  const DiskCache* disk() const { return disk_.get(); }

  // Forgets the forms of constants that no longer exist, such as those folded for an old shape.
  void Prune();

 private:
  struct Entry {
    std::weak_ptr<const void> source;
    Buffer form;
  };

  Buffer LoadOrMake(const Buffer& source, const std::string& layout,
                    FunctionRef<Buffer()> make) const;

  std::map<std::tuple<const void*, size_t, std::string>, Entry> entries_;
  std::shared_ptr<const DiskCache> disk_;
  const ModelDigest* model_ = nullptr;
};

}  // namespace nnferry
