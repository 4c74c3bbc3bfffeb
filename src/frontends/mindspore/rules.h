#pragma once

#include <vector>

#include "frontends/mindspore/attributes.h"
#include "frontends/primitives/builder.h"

namespace nnferry::mindspore {

struct Count {
  size_t least;
  size_t most;
};

// How to read and lower one kind of primitive.
struct Rule {
  format::Kind kind;
  primitives::Lower lower;
  Count inputs{1, 1};
  std::vector<Field> fields;
  Count outputs{1, 1};
};

// Null if the kind is not supported.
const Rule* FindRule(format::Kind kind);

}  // namespace nnferry::mindspore
