nnferry_layer(api USES nnferry_devices_cpu nnferry_devices_nnapi nnferry_devices_nnrt
                       nnferry_devices_reference nnferry_devices_vulkan nnferry_frontends_mindspore
                       nnferry_frontends_nnapi nnferry_frontends_nnrt nnferry_frontends_tflite)
set_source_files_properties(settings.cc PROPERTIES COMPILE_DEFINITIONS
                                                   NNFERRY_VERSION="${PROJECT_VERSION}")

function(nnferry_exports target script)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  target_link_options(${target} PRIVATE LINKER:--version-script=${path})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${path})
endfunction()

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The one core library. It is never unloaded, because its worker threads outlive dlclose.
add_library(nnferry SHARED $<TARGET_OBJECTS:nnferry_api>)
target_include_directories(nnferry PUBLIC ${public_headers})
target_link_libraries(nnferry PUBLIC tl::expected PRIVATE nnferry_api)
target_link_options(nnferry PRIVATE LINKER:-z,nodelete)
nnferry_exports(nnferry exports.map)

add_library(nnferry_delegate SHARED plugin/plugin.cc)
target_link_libraries(nnferry_delegate PRIVATE nnferry)
nnferry_exports(nnferry_delegate plugin/exports.map)

# Clients open it by this exact name, so it has no version. It takes only headers from the api layer.
add_library(neuralnetworks SHARED plugin/nnapi.cc plugin/sharedmem.cc)
target_include_directories(neuralnetworks PRIVATE $<TARGET_PROPERTY:nnferry_api,INCLUDE_DIRECTORIES>
                           PUBLIC ${public_headers})
target_link_libraries(neuralnetworks PRIVATE nnferry nnferry_base)
nnferry_exports(neuralnetworks plugin/nnapi.map)

# The runtime library has the core's functions too, so that clients need link or open it alone.
foreach(part core runtime)
  add_library(neural_network_${part} SHARED plugin/nnrt_core.cc)
  target_include_directories(neural_network_${part}
                             PRIVATE $<TARGET_PROPERTY:nnferry_api,INCLUDE_DIRECTORIES>
                             PUBLIC ${public_headers})
  target_link_libraries(neural_network_${part} PRIVATE nnferry)
  nnferry_exports(neural_network_${part} plugin/nnrt.map)
endforeach()
target_sources(neural_network_runtime PRIVATE plugin/nnrt_runtime.cc)
# Its name on an OpenHarmony device, by which some clients open it.
add_custom_command(TARGET neural_network_runtime POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink libneural_network_runtime.so
                           $<TARGET_FILE_DIR:neural_network_runtime>/libneural_network_runtime.z.so)
