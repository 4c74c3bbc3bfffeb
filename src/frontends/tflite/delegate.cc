#include "frontends/tflite/delegate.h"

#include <new>
#include <optional>

#include "frontends/tflite/claims.h"
#include "frontends/tflite/host.h"
#include "frontends/tflite/kernel.h"

namespace nnferry::tflite {
namespace {

// It never changes, so interpreters on any thread can share it.
struct Delegate {
  TfLiteDelegate abi;
  DeviceChoice devices;
  Options options;
};

// A node's `user_data`. The host's `init` has no way to fail or to reach the Claims, so the kernel
// is put in once the host has made all the nodes.
using KernelSlot = std::optional<Kernel>;

template <typename Function>
TfLiteStatus Reporting(TfLiteContext* context, const Function& function) {
  const Status status = CatchAll(function);
  if (status) return TfLiteStatus::kOk;
  context->ReportError(context, "nnferry: %s", status.error().message.c_str());
  return TfLiteStatus::kError;
}

template <Status (Kernel::*method)(TfLiteContext&)>
TfLiteStatus CallKernel(TfLiteContext* context, TfLiteNode* node) {
  Kernel& kernel = **static_cast<KernelSlot*>(node->user_data);
  return Reporting(context, [&] { return (kernel.*method)(*context); });
}

void FreeKernel(TfLiteContext* context, void* user_data) {
  const std::unique_ptr<KernelSlot> slot(static_cast<KernelSlot*>(user_data));
  if (slot != nullptr && slot->has_value()) (*slot)->Release(*context);
}

constexpr TfLiteRegistration kRegistration = {
    .init = [](TfLiteContext*, const char*, size_t) -> void* {
      return new (std::nothrow) KernelSlot();
    },
    .free = FreeKernel,
    .prepare = CallKernel<&Kernel::Prepare>,
    .invoke = CallKernel<&Kernel::Invoke>,
    .custom_name = "nnferry",
    .version = 1,
};

Status MakeKernel(const Delegate& delegate, const Options& options, Claims& claims,
                  const TfLiteNode& node) {
  auto* slot = static_cast<KernelSlot*>(node.user_data);
  if (slot == nullptr) throw std::bad_alloc();
  if (slot->has_value()) return {};  // The delegate was applied to this subgraph before.
  Partition partition = NNF_TRY(claims.Cut(SpanOf(node.inputs), SpanOf(node.outputs)));
  auto compilation =
      NNF_TRY(Compilation::Create(std::move(partition.graph), delegate.devices, options));
  slot->emplace(std::move(compilation), partition.inputs, partition.outputs, partition.states);
  return {};
}

Status TakeNodes(Delegate& delegate, TfLiteContext& context) {
  Options options = delegate.options;
  if (options.num_threads == 0) options.num_threads = std::max(context.recommended_num_threads, 0);

  HostSource source(context);
  Claims claims(source);
  const OwnedIntArray nodes = MakeIntArray(NNF_TRY(claims.Choose(options)));
  if (context.ReplaceNodeSubsetsWithDelegateKernels(&context, kRegistration, nodes.get(),
                                                    &delegate.abi) != TfLiteStatus::kOk) {
    return Invalid("the interpreter refused to hand over its nodes");
  }
  const std::vector<int32_t> plan = NNF_TRY(source.ExecutionPlan());
  std::vector<const TfLiteNode*> ours;
  for (const int32_t index : plan) {
    const TfLiteNode* node = NNF_TRY(source.GetNode(index));
    if (node->delegate == &delegate.abi) ours.push_back(node);
  }
  // Each may be split over devices in its turn, and they share the limit.
  if (int& limit = options.max_delegated_partitions; limit > 0 && !ours.empty()) {
    limit = std::max<int>(limit / std::ssize(ours), 1);
  }
  for (const TfLiteNode* node : ours) NNF_TRY(MakeKernel(delegate, options, claims, *node));
  return {};
}

// The host calls it once for each subgraph.
TfLiteStatus Prepare(TfLiteContext* context, TfLiteDelegate* abi) {
  return Reporting(context,
                   [&] { return TakeNodes(*static_cast<Delegate*>(abi->data), *context); });
}

}  // namespace

Result<TfLiteDelegate*> CreateDelegate(const DeviceChoice& devices, const Options& options) {
  auto* delegate = new Delegate{.devices = devices, .options = options};
  // With this flag alone, the host accepts dynamic tensors and custom operators that it lacks, and
  // keeps our kernels when an input is resized.
  delegate->abi = {
      .data = delegate, .Prepare = Prepare, .flags = TfLiteDelegate::kAllowDynamicTensors};
  return &delegate->abi;
}

void DestroyDelegate(TfLiteDelegate* delegate) {
  if (delegate != nullptr) delete static_cast<Delegate*>(delegate->data);
}

}  // namespace nnferry::tflite
