#pragma once

#include <span>

#include "abi/nnrt/parameters.h"
#include "format_generated.h"

namespace nnferry::mindspore {

// One field of a primitive's table, and the NNRT parameter that it is.
struct Field {
  enum Type {
    kSkipped,
    kByte,  // A bool or an enum.
    kLong,
    kFloat,
    kLongs,
    kFloats,
    kRows,  // Lists of integers, which are joined.
    // These three have other values in NNRT.
    kActivation,
    kPadMode,
    kBlockOrder,
  };

  Type type = kSkipped;
  nnrt::Role role = nnrt::Role::kUnused;
  float fallback = 0;  // What it is if the file leaves it out.
};

Failure Damaged();

// The fields are in the order of the table's.
Result<nnrt::Parameters> ReadAttributes(const Buffer& file, const format::Attributes* table,
                                        std::span<const Field> fields);

}  // namespace nnferry::mindspore
