#pragma once

#include "frontends/tflite/builder.h"

namespace nnferry::tflite {

// TFLite_Detection_PostProcess, which ends SSD models.
Status LowerDetection(Builder& builder);

// MediaPipe's Convolution2DTransposeBias.
Status LowerTransposeConvBias(Builder& builder);

}  // namespace nnferry::tflite
