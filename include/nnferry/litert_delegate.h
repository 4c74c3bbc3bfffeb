#pragma once

#include "nnferry/export.h"
#include "nnferry/result.h"
#include "nnferry/settings.h"

struct TfLiteDelegate;

namespace nnferry {

// A delegate for LiteRT's Interpreter::ModifyGraphWithDelegate.
NNFERRY_API Result<TfLiteDelegate*> CreateLiteRtDelegate(const Settings& settings = {});

// Takes null too.
NNFERRY_API void DestroyLiteRtDelegate(TfLiteDelegate* delegate);

}  // namespace nnferry
