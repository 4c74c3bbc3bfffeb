#include "api/nnapi.h"

#include "api/registry.h"
#include "frontends/nnapi/host.h"
#include "nnferry/settings.h"

namespace nnferry {

const nnapi::Functions& NnapiFunctions() {
  return nnapi::FunctionsFor({&DevicesOfProcess, &ChooseDevices, &Version});
}

}  // namespace nnferry
