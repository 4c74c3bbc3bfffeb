#include "nnferry/litert_delegate.h"

#include "api/registry.h"
#include "api/settings.h"
#include "frontends/tflite/delegate.h"

namespace nnferry {

// tflite::TfLiteDelegate is our own declaration of LiteRT's struct.
Result<::TfLiteDelegate*> CreateLiteRtDelegate(const Settings& settings) {
  return CatchAll([&]() -> Result<::TfLiteDelegate*> {
    const Options options = NNF_TRY(ParseSettings(settings));
    const DeviceChoice devices = NNF_TRY(ChooseDevices(options));
    return reinterpret_cast<::TfLiteDelegate*>(NNF_TRY(tflite::CreateDelegate(devices, options)));
  });
}

void DestroyLiteRtDelegate(::TfLiteDelegate* delegate) {
  if (delegate == nullptr) return;
  tflite::DestroyDelegate(reinterpret_cast<tflite::TfLiteDelegate*>(delegate));
}

}  // namespace nnferry
