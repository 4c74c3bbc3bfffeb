#pragma once

#include "frontends/tflite/builder.h"

namespace nnferry::tflite {

// TFLite_Detection_PostProcess, which ends SSD models.
Status LowerDetection(Builder& builder);

// MediaPipe's Convolution2DTransposeBias, MaxPoolingWithArgmax2D and MaxUnpooling2D.
Status LowerTransposeConvBias(Builder& builder);
Status LowerPoolWithPlaces(Builder& builder);
Status LowerUnpool(Builder& builder);

}  // namespace nnferry::tflite
