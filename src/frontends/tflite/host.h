#pragma once

// The structs that a LiteRT interpreter shares with an external delegate, on 64-bit Linux. Members
// that we never touch are declared only for their size.

#include <cstddef>
#include <cstdint>
#include <span>

namespace nnferry::tflite {

enum class TfLiteStatus : int32_t { kOk = 0, kError = 1 };

enum class TfLiteAllocation : int32_t {
  kConstant = 1,
  kDynamic = 4,  // On the heap, and sized while its writer runs.
  // On the heap too. Readers take it for a constant, since its writer fills it while preparing.
  kComputedConstant = 5,
  kNotInMemory = 8,
};

// A count, with that many values after it.
template <typename T>
struct TfLiteArray {
  int32_t size;
};
using TfLiteIntArray = TfLiteArray<int32_t>;

template <typename T>
std::span<const T> SpanOf(const TfLiteArray<T>* array) {
  if (array == nullptr) return {};
  return {reinterpret_cast<const T*>(array + 1), static_cast<size_t>(array->size)};
}

struct TfLiteAffineQuantization {
  TfLiteArray<float>* scales;
  TfLiteIntArray* zero_points;
  int32_t axis;
};

struct TfLiteBlockwiseQuantization {
  int32_t scales;  // These two are the indices of tensors.
  int32_t zero_points;
  int32_t block_size;
};

struct TfLiteSparseLevel {
  int32_t format;
  int32_t dense_size;
  TfLiteIntArray* segments;
  TfLiteIntArray* indices;
};

struct TfLiteSparsity {
  TfLiteIntArray* traversal_order;
  TfLiteIntArray* block_map;
  TfLiteSparseLevel* levels;
  int32_t level_count;
};

struct TfLiteContext;
struct TfLiteDelegate;

struct TfLiteTensor {
  static constexpr int32_t kNotQuantized = 0;
  static constexpr int32_t kAffine = 1;
  static constexpr int32_t kBlockwise = 2;

  int32_t type;
  void* data;
  TfLiteIntArray* dims;
  float scale;
  int32_t zero_point;
  TfLiteAllocation allocation_type;
  size_t bytes;
  const void* allocation;
  const char* name;
  TfLiteDelegate* delegate;
  int32_t buffer_handle;
  bool data_is_stale;
  bool is_variable;
  alignas(void*) int32_t quantization_type;
  void* quantization;  // The struct of that type.
  TfLiteSparsity* sparsity;
  const TfLiteIntArray* dims_signature;
};

struct TfLiteNode {
  TfLiteIntArray* inputs;
  TfLiteIntArray* outputs;
  TfLiteIntArray* intermediates;
  TfLiteIntArray* temporaries;
  void* user_data;
  void* builtin_data;
  const void* custom_data;
  int32_t custom_data_size;
  TfLiteDelegate* delegate;
  bool might_have_side_effect;
};

struct TfLiteRegistration {
  void* (*init)(TfLiteContext*, const char* buffer, size_t length);
  void (*free)(TfLiteContext*, void* user_data);
  TfLiteStatus (*prepare)(TfLiteContext*, TfLiteNode*);
  TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*);
  void* profiling_string;
  int32_t builtin_code;
  const char* custom_name;
  int32_t version;
  void* registration_external;
  void* async_kernel;
  uint64_t inplace_operator;  // While it is 0, the host lets no output share an input's memory.
};

// One partition.
struct TfLiteDelegateParams {
  TfLiteDelegate* delegate;
  TfLiteIntArray* nodes;
  TfLiteIntArray* inputs;
  TfLiteIntArray* outputs;
};

struct TfLiteContext {
  size_t tensors_size;
  TfLiteStatus (*GetExecutionPlan)(TfLiteContext*, TfLiteIntArray** plan);
  TfLiteTensor* tensors;  // Moves whenever the host adds tensors.
  void* impl;
  // Takes over `dims`, which must come from malloc.
  TfLiteStatus (*ResizeTensor)(TfLiteContext*, TfLiteTensor*, TfLiteIntArray* dims);
  void (*ReportError)(TfLiteContext*, const char* format, ...);
  void* add_tensors;
  TfLiteStatus (*GetNodeAndRegistration)(TfLiteContext*, int32_t index, TfLiteNode**,
                                         TfLiteRegistration**);
  TfLiteStatus (*ReplaceNodeSubsetsWithDelegateKernels)(TfLiteContext*, TfLiteRegistration,
                                                        const TfLiteIntArray* nodes,
                                                        TfLiteDelegate*);
  int32_t recommended_num_threads;
  void* external_context_functions[2];
  bool allow_fp32_relax_to_fp16;
  void* profiler;
  void* microcontroller_functions[5];
  TfLiteStatus (*PreviewDelegatePartitioning)(TfLiteContext*, const TfLiteIntArray* nodes,
                                              TfLiteDelegateParams** partitions, int32_t* count);
  void* later_functions[5];
};

struct TfLiteDelegate {
  static constexpr int64_t kAllowDynamicTensors = 1;

  void* data;
  TfLiteStatus (*Prepare)(TfLiteContext*, TfLiteDelegate*);
  void* buffer_handle_functions[3];
  int64_t flags;
  void* opaque_delegate_builder;
};

static_assert(sizeof(TfLiteContext) == 200);
static_assert(offsetof(TfLiteContext, recommended_num_threads) == 72);
static_assert(offsetof(TfLiteContext, PreviewDelegatePartitioning) == 152);
static_assert(sizeof(TfLiteTensor) == 112);
static_assert(offsetof(TfLiteTensor, allocation_type) == 32);
static_assert(offsetof(TfLiteTensor, is_variable) == 77);
static_assert(offsetof(TfLiteTensor, quantization_type) == 80);
static_assert(sizeof(TfLiteNode) == 80);
static_assert(offsetof(TfLiteNode, delegate) == 64);
static_assert(sizeof(TfLiteRegistration) == 88);
static_assert(offsetof(TfLiteRegistration, version) == 56);
static_assert(sizeof(TfLiteDelegate) == 56);
static_assert(offsetof(TfLiteDelegate, flags) == 40);

}  // namespace nnferry::tflite
