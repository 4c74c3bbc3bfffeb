#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace nnferry {

// The forms that a device has made of a model's constants. One compilation uses it at a time.
class WeightCache {
 public:
  // The form of `source` that `layout` names, which `make` builds the first time. The name must
  // cover everything but the source's bytes that the result depends on.
  Buffer Get(const Buffer& source, std::string layout, FunctionRef<Buffer()> make);

  // Forgets the forms of constants that no longer exist, such as those folded for an old shape.
  void Prune();

 private:
  struct Entry {
    std::weak_ptr<const void> source;
    Buffer form;
  };
  std::map<std::tuple<const void*, size_t, std::string>, Entry> entries_;
};

}  // namespace nnferry
