#include "api/nnrt.h"

#include "api/registry.h"
#include "frontends/nnrt/library.h"

namespace nnferry {

const nnrt::Functions& NnrtFunctions() {
  return nnrt::Library({&DevicesOfProcess, &ChooseDevices});
}

}  // namespace nnferry
