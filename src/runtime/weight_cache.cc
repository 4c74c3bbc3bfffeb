#include "runtime/weight_cache.h"

namespace nnferry {

Buffer WeightCache::Get(const Buffer& source, std::string layout, FunctionRef<Buffer()> make) {
  Entry& entry = entries_[{source.data(), source.size(), std::move(layout)}];
  // An expired entry is new, or was made from other bytes that once had this address.
  if (entry.source.expired()) entry = {source.owner(), make()};
  return entry.form;
}

void WeightCache::Prune() {
  std::erase_if(entries_, [](const auto& item) { return item.second.source.expired(); });
}

}  // namespace nnferry
