#pragma once

// We open the loader ourselves, and take every function from it.
#define VK_NO_PROTOTYPES
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_SMART_HANDLE
#include <vulkan/vulkan_raii.hpp>

#include "base/error.h"

namespace nnferry::vulkan {

// Runs a function that returns a Result, and turns what Vulkan's wrappers throw into an error.
template <typename Function>
auto CatchVulkan(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const vk::SystemError& error) {
    const bool is_memory = error.code() == vk::Result::eErrorOutOfDeviceMemory ||
                           error.code() == vk::Result::eErrorOutOfHostMemory;
    return Failure(Error{is_memory ? ErrorCode::kOutOfMemory : ErrorCode::kInternal, error.what()});
  }
}

}  // namespace nnferry::vulkan
