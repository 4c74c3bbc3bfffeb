#pragma once

#include "runtime/device.h"

namespace nnferry::tflite {

struct TfLiteDelegate;

// A LiteRT external delegate that runs nodes on these devices. It may serve several
// interpreters at once.
Result<TfLiteDelegate*> CreateDelegate(const DeviceChoice& devices, const Options& options);

// Accepts null. Kernels that the delegate has made may still be freed afterwards.
void DestroyDelegate(TfLiteDelegate* delegate);

}  // namespace nnferry::tflite
