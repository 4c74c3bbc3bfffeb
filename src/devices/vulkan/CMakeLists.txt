# The loader is opened at run time, so nothing links to it.
nnferry_layer(devices/vulkan USES nnferry_runtime ${CMAKE_DL_LIBS})
target_include_directories(nnferry_devices_vulkan SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_include_directories(nnferry_devices_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each shader becomes a list of SPIR-V words, which shaders.cc includes. They are left unoptimised:
# most of one is dead once it is specialised, and inlining would only multiply that.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader STEM name)
  set(words ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv.inc)
  add_custom_command(
    OUTPUT ${words}
    COMMAND ${GLSLC} --target-env=vulkan1.2 $<$<BOOL:${NNFERRY_WERROR}>:-Werror> -mfmt=num -MD -MF
            ${words}.d -o ${words} ${shader}
    DEPENDS ${shader}
    DEPFILE ${words}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(nnferry_devices_vulkan PRIVATE ${words})
endforeach()
