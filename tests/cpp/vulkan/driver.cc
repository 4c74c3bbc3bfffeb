#include "vulkan/driver.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string_view>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "devices/vulkan/vulkan_device.h"

namespace nnferry::test {
namespace {

PFN_vkGetInstanceProcAddr real_entry_point;

VkBool32 Complain(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                  VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                  const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

VkResult CreateValidatedInstance(const VkInstanceCreateInfo* asked,
                                 const VkAllocationCallbacks* allocator, VkInstance* instance) {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                         &synchronisation};
  VkInstanceCreateInfo info = *asked;
  info.pNext = &features;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &layer;
  info.enabledExtensionCount = std::size(extensions);
  info.ppEnabledExtensionNames = extensions;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      real_entry_point(nullptr, "vkCreateInstance"))(&info, allocator, instance);
  if (result != VK_SUCCESS) return result;

  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = &Complain};
  VkDebugUtilsMessengerEXT messenger = nullptr;
  return reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(real_entry_point(
      *instance, "vkCreateDebugUtilsMessengerEXT"))(*instance, &listener, nullptr, &messenger);
}

// Puts a hook before one of the driver's functions. It is called instead if the hook succeeds.
template <typename Pointer, auto kHook>
struct Hooked;

template <typename Return, typename... Args, auto kHook>
struct Hooked<Return (*)(Args...), kHook> {
  static PFN_vkVoidFunction Around(PFN_vkVoidFunction function) {
    real = reinterpret_cast<Return (*)(Args...)>(function);
    return reinterpret_cast<PFN_vkVoidFunction>(&Call);
  }
  static Return Call(Args... args) {
    const VkResult result = kHook(args...);
    return result == VK_SUCCESS ? real(args...) : static_cast<Return>(result);
  }
  static inline Return (*real)(Args...);
};

template <std::atomic<int> DriverCalls::*kCounter, int kStep = 1>
constexpr auto kCount = [](auto...) {
  driver_calls.*kCounter += kStep;
  return VK_SUCCESS;
};

constexpr auto kSubmit = [](auto...) {
  ++driver_calls.submissions;
  return driver_calls.submissions_left-- == 0 ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
};

constexpr auto kAllocate = [](VkDevice, const VkMemoryAllocateInfo* info, auto...) {
  if (driver_calls.allocations_left-- == 0) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  ++driver_calls.live_allocations;
  driver_calls.allocated_bytes += info->allocationSize;
  return VK_SUCCESS;
};

constexpr auto kCreateCache = [](VkDevice, const VkPipelineCacheCreateInfo* info, auto...) {
  driver_calls.cache_bytes_given += info->initialDataSize;
  return VK_SUCCESS;
};

PFN_vkGetDeviceProcAddr real_device_entry_point;

PFN_vkVoidFunction DeviceEntryPoint(VkDevice device, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(&DeviceEntryPoint);
  const PFN_vkVoidFunction real = real_device_entry_point(device, text);
#define HOOK(function, ...) \
  if (name == #function) return Hooked<PFN_##function, __VA_ARGS__>::Around(real)
  HOOK(vkQueueSubmit, kSubmit);
  HOOK(vkAllocateMemory, kAllocate);
  HOOK(vkCreatePipelineCache, kCreateCache);
  HOOK(vkFreeMemory, kCount<&DriverCalls::live_allocations, -1>);
  HOOK(vkBeginCommandBuffer, kCount<&DriverCalls::recordings>);
  return real;
}

PFN_vkVoidFunction EntryPoint(VkInstance instance, const char* text) {
  const std::string_view name = text;
  if (name == "vkCreateInstance")
    return reinterpret_cast<PFN_vkVoidFunction>(&CreateValidatedInstance);
  if (name == "vkGetInstanceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(&EntryPoint);
  const PFN_vkVoidFunction real = real_entry_point(instance, text);
  HOOK(vkCreateDevice, kCount<&DriverCalls::devices>);
#undef HOOK
  if (name != "vkGetDeviceProcAddr") return real;
  real_device_entry_point = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
  return reinterpret_cast<PFN_vkVoidFunction>(&DeviceEntryPoint);
}

}  // namespace

std::shared_ptr<const Device> OpenWatchedGpu(void (*adjust)(vulkan::Hardware&)) {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) throw std::runtime_error(dlerror());
  real_entry_point =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  Result<Devices> devices = MakeVulkanDevices(
      reinterpret_cast<void*>(&EntryPoint), [&](vulkan::Hardware& hardware) { adjust(hardware); });
  if (!devices || devices->empty()) {
    throw std::runtime_error("these tests need mesa-vulkan-drivers and vulkan-validationlayers: " +
                             (devices ? "there is no device" : devices.error().message));
  }
  // Like the library's own, they are never destroyed.
  static auto* const kept = new Devices();
  return kept->emplace_back(devices->front());
}

}  // namespace nnferry::test
