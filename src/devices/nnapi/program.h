#pragma once

#include "devices/nnapi/model.h"
#include "runtime/device.h"
#include "runtime/disk_cache.h"

namespace nnferry::nnapi::vendor {

// A model that a vendor has compiled. With unknown dimensions, it serves several programs.
struct VendorCompilation {
  // `device` is null in a library that names none. Without a folder in `cache`, nothing is cached.
  static Result<std::shared_ptr<const VendorCompilation>> Create(
      const Functions& library, const ANeuralNetworksDevice* device, const Blueprint& blueprint,
      const Options& options, const DiskCache::VendorSlot& cache);

  VendorModel model;
  Owned<ANeuralNetworksCompilation> handle;
};

// `library` outlives it.
std::unique_ptr<Program> MakeProgram(const Functions& library,
                                     std::shared_ptr<const VendorCompilation> compilation,
                                     const Blueprint& blueprint, bool use_burst);

}  // namespace nnferry::nnapi::vendor
