find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/format_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --no-warnings -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/format.fbs
  DEPENDS format.fbs)

nnferry_layer(frontends/tflite USES nnferry_runtime)
target_sources(nnferry_frontends_tflite PRIVATE ${generated}/format_generated.h)
target_include_directories(nnferry_frontends_tflite SYSTEM PRIVATE ${generated}
                                                                   ${FLATBUFFERS_INCLUDE_DIR})
# No number is parsed from text here. Without its locale object, FlatBuffers is header-only.
target_compile_definitions(nnferry_frontends_tflite PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
