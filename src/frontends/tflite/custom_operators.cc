#include "frontends/tflite/custom_operators.h"

#include <flatbuffers/flexbuffers.h>

#include "frontends/tflite/host_source.h"
#include "frontends/tflite/rules.h"
#include "ops/detection.h"
#include "ops/transpose_conv.h"
#include "ops/unpool.h"

namespace nnferry::tflite {
namespace {

// Numbers by name, in a FlexBuffers map.
class NumberMap {
 public:
  // FlexBuffers' verifier does not check that keys end, so the copy gets a final zero.
  explicit NumberMap(std::span<const std::byte> bytes)
      : bytes_(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}

  Status Verify() const {
    if (bytes_.size() > kMaxBytes || !flexbuffers::VerifyBuffer(data(), bytes_.size()) ||
        !root().IsMap() || root().AsMap().Keys().size() != root().AsMap().size()) {
      return Invalid("its options are not a FlexBuffers map");
    }
    return {};
  }

  Result<float> Float(const char* key) const { return static_cast<float>(NNF_TRY(Get(key, 0))); }

  Result<int64_t> Int(const char* key, int64_t default_value = 0) const {
    return static_cast<int64_t>(NNF_TRY(Get(key, static_cast<double>(default_value))));
  }

 private:
  static constexpr size_t kMaxBytes = 1 << 16;

  Result<double> Get(const char* key, double default_value) const {
    const flexbuffers::Reference value = root().AsMap()[key];
    if (value.IsNull()) return default_value;
    if (!value.IsNumeric() && !value.IsBool()) return Invalid("option {} is not a number", key);
    const double number = value.AsDouble();
    if (std::abs(number) <= kMaxElements) return number;
    return Invalid("option {} cannot be {}", key, number);
  }

  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(bytes_.c_str()); }
  flexbuffers::Reference root() const { return flexbuffers::GetRoot(data(), bytes_.size()); }

  std::string bytes_;
};

// MediaPipe's operator has no output shape. XNNPACK takes the declared one, which may be any that
// the reverse convolution maps to the input. We make the usual one, and so must refuse the others.
Status CheckUsualLength(const Builder& builder, const WindowAxis& window, int axis) {
  const Shape& image = builder.lowering.declared_shape(builder.inputs[0]);
  const Shape& filter = builder.lowering.declared_shape(builder.inputs[1]);
  const Shape& output = builder.lowering.declared_shape(builder.outputs[0]);
  if (image.rank() != 4 || filter.rank() != 4 || output.rank() != 4) return {};
  const int64_t usual =
      (image[axis] - 1) * window.stride + (window.pad_same ? window.stride : filter[axis]);
  const int64_t gap = window.pad_same ? usual - output[axis] : output[axis] - usual;
  if (gap > 0 && gap < window.stride) {
    return Unsupported("an output length of {} is not supported, only {}", output[axis], usual);
  }
  return {};
}

// MediaPipe's options are the bytes of one of the host's structs, which has at least these members.
Result<std::unique_ptr<OptionReader>> StructOf(const Builder& builder, size_t members) {
  const std::span<const std::byte> bytes = builder.source.custom_options;
  if (bytes.size() < members * sizeof(int32_t)) {
    return Invalid("its options have {} bytes", bytes.size());
  }
  return ReadStruct(bytes.data());
}

Result<Pool> MaxPoolOf(const Builder& builder) {
  return ReadPool(*NNF_TRY(StructOf(builder, 6)), Pool::Kind::kMax);
}

}  // namespace

Status LowerDetection(Builder& builder) {
  const NumberMap options(builder.source.custom_options);
  NNF_TRY(options.Verify());
  DetectionPostProcess::Settings settings;
  settings.classes = NNF_TRY(options.Int("num_classes"));
  settings.max_detections = NNF_TRY(options.Int("max_detections"));
  settings.max_classes_per_detection = NNF_TRY(options.Int("max_classes_per_detection"));
  settings.regular_nms = NNF_TRY(options.Int("use_regular_nms")) != 0;
  settings.detections_per_class = NNF_TRY(options.Int("detections_per_class", 100));
  settings.score_threshold = NNF_TRY(options.Float("nms_score_threshold"));
  settings.iou_threshold = NNF_TRY(options.Float("nms_iou_threshold"));
  settings.y_scale = NNF_TRY(options.Float("y_scale"));
  settings.x_scale = NNF_TRY(options.Float("x_scale"));
  settings.height_scale = NNF_TRY(options.Float("h_scale"));
  settings.width_scale = NNF_TRY(options.Float("w_scale"));
  return builder.Finish(DetectionPostProcess(settings), builder.inputs);
}

Status LowerTransposeConvBias(Builder& builder) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(*NNF_TRY(StructOf(builder, 3))));
  NNF_TRY(CheckUsualLength(builder, window.y, 1));
  NNF_TRY(CheckUsualLength(builder, window.x, 2));
  const auto& in = builder.inputs;
  return builder.Finish(TransposeConv(window), {in[0], in[1], in[2], kNoTensor});
}

Status LowerPoolWithPlaces(Builder& builder) {
  const Pool pool = NNF_TRY(MaxPoolOf(builder));
  return Give(builder, std::array{builder.Apply(pool, builder.inputs, {}),
                                  builder.Apply(LocateMaxima(pool), builder.inputs, {})});
}

Status LowerUnpool(Builder& builder) {
  return builder.Finish(Unpool(NNF_TRY(MaxPoolOf(builder))), builder.inputs);
}

}  // namespace nnferry::tflite
