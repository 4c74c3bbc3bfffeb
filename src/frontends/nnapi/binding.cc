#include "frontends/nnapi/binding.h"

#include "abi/nnapi/codes.h"
#include "base/log.h"

namespace nnferry::nnapi {

Outcome RefuseNull(int64_t argument) {
  return Refuse(ANEURALNETWORKS_UNEXPECTED_NULL, fmt::format("argument {} is null", argument + 1));
}

int Conclude(std::string_view function, const Outcome& outcome) noexcept {
  if (outcome) return ANEURALNETWORKS_NO_ERROR;
  const auto& [code, reason] = outcome.error();
  // Programs find the size of an output by offering too little.
  const LogLevel level =
      code == ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE ? LogLevel::kInfo : LogLevel::kError;
  std::ignore = CatchAll([&, code = code, &reason = reason] {
    Log(level, fmt::format("{}: {}: {}", function, NameOfResult(code), reason));
    return Status();
  });
  return code;
}

}  // namespace nnferry::nnapi
