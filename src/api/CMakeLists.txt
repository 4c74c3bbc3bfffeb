nnferry_layer(api USES nnferry_devices_cpu nnferry_devices_nnapi nnferry_devices_reference
                       nnferry_devices_vulkan nnferry_frontends_tflite nnferry_frontends_nnapi)
set_source_files_properties(settings.cc PROPERTIES COMPILE_DEFINITIONS
                                                   NNFERRY_VERSION="${PROJECT_VERSION}")

function(nnferry_exports target script)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  target_link_options(${target} PRIVATE LINKER:--version-script=${path})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${path})
endfunction()

# The one core library. It is never unloaded, because its worker threads outlive dlclose.
add_library(nnferry SHARED $<TARGET_OBJECTS:nnferry_api>)
target_include_directories(nnferry PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(nnferry PUBLIC tl::expected PRIVATE nnferry_api)
target_link_options(nnferry PRIVATE LINKER:-z,nodelete)
nnferry_exports(nnferry exports.map)

add_library(nnferry_delegate SHARED plugin/plugin.cc)
target_link_libraries(nnferry_delegate PRIVATE nnferry)
nnferry_exports(nnferry_delegate plugin/exports.map)

# Clients open it by this exact name, so it has no version. It takes only headers from the api layer.
add_library(neuralnetworks SHARED plugin/nnapi.cc plugin/sharedmem.cc)
target_include_directories(neuralnetworks PRIVATE $<TARGET_PROPERTY:nnferry_api,INCLUDE_DIRECTORIES>
                           PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(neuralnetworks PRIVATE nnferry nnferry_base)
nnferry_exports(neuralnetworks plugin/nnapi.map)
