#include "devices/nnrt/library.h"

namespace nnferry::nnrt {

Result<Functions> LoadLibrary(const std::string& path) {
  // It came with API level 11. The core library's functions are found through this one, which needs
  // it.
  const VendorLibrary library = NNF_TRY(VendorLibrary::Open(path, "OH_NNModel_AddTensorToModel"));
  Functions functions{};
#define NNFERRY_FIND(name, arguments) \
  functions.name = reinterpret_cast<decltype(functions.name)>(library.Find("OH_NN" #name));
  NNFERRY_NNRT_FUNCTIONS(NNFERRY_FIND)
#undef NNFERRY_FIND
  return functions;
}

}  // namespace nnferry::nnrt
