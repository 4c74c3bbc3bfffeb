// The two entry points by which LiteRT loads an external delegate.

#include <cstddef>
#include <exception>

#include "nnferry/litert_delegate.h"

namespace {

nnferry::Result<TfLiteDelegate*> Create(const char* const* keys, const char* const* values,
                                        size_t count) {
  nnferry::Settings settings;
  for (size_t i = 0; i < count; ++i) {
    if (keys == nullptr || values == nullptr || keys[i] == nullptr || values[i] == nullptr) {
      return tl::make_unexpected(nnferry::Error{nnferry::ErrorCode::kInvalid,
                                                "an option's name or value is a null pointer"});
    }
    settings.push_back({keys[i], values[i]});
  }
  return nnferry::CreateLiteRtDelegate(settings);
}

}  // namespace

extern "C" NNFERRY_API TfLiteDelegate* tflite_plugin_create_delegate(
    const char* const* keys, const char* const* values, size_t count,
    void (*report_error)(const char*)) {
  const auto report = [report_error](const char* message) {
    if (report_error != nullptr) report_error(message);
  };
  try {
    const auto delegate = Create(keys, values, count);
    if (delegate) return *delegate;
    report(delegate.error().message.c_str());
  } catch (const std::exception& exception) {
    report(exception.what());
  }
  return nullptr;
}

extern "C" NNFERRY_API void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) {
  nnferry::DestroyLiteRtDelegate(delegate);
}
