#include "base/error.h"

namespace nnferry {

Failure Fail(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  return Failure(Error{code, fmt::vformat(format, args)});
}

Failure Within(std::string_view where, const Error& error) {
  if (where.empty()) return Failure(error);
  return Failure(Error{error.code, fmt::format("{}: {}", where, error.message)});
}

}  // namespace nnferry
