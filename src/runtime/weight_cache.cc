#include "runtime/weight_cache.h"

#include "runtime/disk_cache.h"
#include "runtime/model_digest.h"

namespace nnferry {

Buffer WeightCache::Get(const Buffer& source, std::string layout, FunctionRef<Buffer()> make) {
  auto& [key, entry] =
      *entries_.try_emplace({source.data(), source.size(), std::move(layout)}).first;
  // An expired entry is new, or was made from other bytes that once had this address.
  if (entry.source.expired()) {
    entry = {source.owner(), LoadOrMake(source, std::get<std::string>(key), make)};
  }
  return entry.form;
}

Buffer WeightCache::LoadOrMake(const Buffer& source, const std::string& layout,
                               FunctionRef<Buffer()> make) const {
  if (!disk_) return make();
  const std::string name = model_->Of(source).ToHex() + layout;
  Buffer form = disk_->Load(name);
  if (!form) {
    form = make();
    disk_->Store(name, form.bytes());
  }
  return form;
}

void WeightCache::Prune() {
  std::erase_if(entries_, [](const auto& item) { return item.second.source.expired(); });
}

}  // namespace nnferry
