#pragma once

#include <string>

#include "frontends/nnrt/draft.h"

namespace nnferry::nnrt {

// What OH_NNCompilation_SetCache names. As on OpenHarmony, <prefix>0.nncache holds the model and
// <prefix>cache_info.nncache its version. What devices have compiled is in the runtime's cache,
// which uses the same folder.
struct CacheFolder {
  // That it can be opened, and that it does not hold a later version.
  Outcome<> Check() const;

  Outcome<std::shared_ptr<const Draft>> Load() const;
  // Writes nothing if the folder has this model under this version.
  Outcome<> Store(const Model& model) const;

  std::string path;
  uint32_t version = 0;
  std::string prefix;
};

}  // namespace nnferry::nnrt
