#pragma once

#include <cstdint>

#include "android/NeuralNetworksTypes.h"

// What a support library has beyond the public API.
namespace nnferry::nnapi {

// Relative to the processor's: less is better.
struct Performance {
  float time;
  float power;
};

struct OperandPerformance {
  int32_t type;
  Performance performance;
};

struct ExtensionOperandType {
  uint32_t bytes;
  uint16_t type;
  bool is_tensor;
};

enum class DataClass : int32_t { kUnknown, kOther, kFloat32, kFloat16, kQuantized, kMixed };
enum class ExecutionMode : int32_t { kUnknown, kAsync, kSync, kBurst, kFenced };

// A finished compilation or execution. The callbacks read it through the functions below.
struct Diagnostics;
using DiagnosticsCallback = void (*)(const void* context, const Diagnostics*);
template <typename T>
using DiagnosticsGetter = T (*)(const Diagnostics*);

struct SupportFunctions {
  int (*set_caching_from_fds)(ANeuralNetworksCompilation*, const int* model_files, uint32_t,
                              const int* data_files, uint32_t, const uint8_t* token);
  int (*count_cache_files)(const ANeuralNetworksDevice*, uint32_t* model_files,
                           uint32_t* data_files);
  int (*get_performance)(const ANeuralNetworksDevice*, int32_t kind, Performance*);
  int (*for_each_operand_performance)(const ANeuralNetworksDevice*, void* context,
                                      void (*)(OperandPerformance, void*));
  int (*count_extensions)(const ANeuralNetworksDevice*, uint32_t*);
  int (*get_extension_name)(const ANeuralNetworksDevice*, uint32_t index, const char**);
  int (*for_each_extension_type)(const ANeuralNetworksDevice*, uint32_t index, void* context,
                                 void (*)(ExtensionOperandType, void*));
  struct {
    DiagnosticsGetter<int32_t> process_id;
    DiagnosticsGetter<int64_t> feature_level;
    DiagnosticsGetter<const uint8_t*> structure_hash;
    DiagnosticsGetter<const char*> devices;
    DiagnosticsGetter<int32_t> result;
    DiagnosticsGetter<DataClass> input_class;
    DiagnosticsGetter<DataClass> output_class;
    DiagnosticsGetter<uint64_t> nanoseconds;
    DiagnosticsGetter<bool> caches;
    DiagnosticsGetter<bool> has_control_flow;
    DiagnosticsGetter<bool> has_dynamic_tensors;
  } compilation;
  struct {
    DiagnosticsGetter<int32_t> process_id;
    DiagnosticsGetter<int64_t> feature_level;
    DiagnosticsGetter<const uint8_t*> structure_hash;
    DiagnosticsGetter<const char*> devices;
    DiagnosticsGetter<ExecutionMode> mode;
    DiagnosticsGetter<DataClass> input_class;
    DiagnosticsGetter<DataClass> output_class;
    DiagnosticsGetter<int32_t> result;
    DiagnosticsGetter<uint64_t> nanoseconds;
    DiagnosticsGetter<uint64_t> driver_nanoseconds;
    DiagnosticsGetter<uint64_t> hardware_nanoseconds;
    DiagnosticsGetter<bool> caches;
    DiagnosticsGetter<bool> has_control_flow;
    DiagnosticsGetter<bool> has_dynamic_tensors;
  } execution;
  void (*register_callbacks)(DiagnosticsCallback compilation, DiagnosticsCallback execution,
                             void* context);
};

}  // namespace nnferry::nnapi
