// What is read from an .npy file survives being written and read again.
#include "cli/npy.h"

#include <stdexcept>

#include "harness.h"

namespace nnferry::fuzz {

void Fuzz(Bytes input) {
  const std::string_view file(reinterpret_cast<const char*>(input.data()), input.size());
  if (!cli::IsNpy(file)) return;
  for (int code = 0; code <= static_cast<int>(DataType::kComplex64); ++code) {
    const auto type = static_cast<DataType>(code);
    cli::Array array;
    try {
      array = cli::DecodeNpy(file, type);
    } catch (const std::runtime_error&) {
      continue;
    }
    const cli::Array again = cli::DecodeNpy(cli::EncodeNpy(array.view()), type);
    Require(again.shape == array.shape && again.bytes == array.bytes, "an array is written whole");
  }
}

}  // namespace nnferry::fuzz
