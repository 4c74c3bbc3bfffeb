#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"

namespace nnferry {

// Keeps objects that are dear to make and that serve one thread at a time: as many as were ever in
// use at once.
template <typename T>
class Reusable {
 public:
  // Calls use(T&) on an idle object, or else on the Result<std::unique_ptr<T>> that make() gives.
  template <typename Make, typename Use>
  Status With(const Make& make, const Use& use) const {
    std::unique_ptr<T> object = Take();
    if (!object) object = NNF_TRY(make());
    Status status = use(*object);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
    return status;
  }

 private:
  std::unique_ptr<T> Take() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<T> object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace nnferry
