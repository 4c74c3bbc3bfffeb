nnferry_layer(frontends/files USES nnferry_base)
target_include_directories(nnferry_frontends_files SYSTEM PUBLIC ${FLATBUFFERS_INCLUDE_DIR})
# No number is parsed from text here. Without its locale object, FlatBuffers is header-only.
target_compile_definitions(nnferry_frontends_files PUBLIC FLATBUFFERS_LOCALE_INDEPENDENT=0)

# nnferry_schema(<target> <name>)
#
# Lets the target include <name>_generated.h, made from <name>.fbs in the calling folder.
function(nnferry_schema target name)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  add_custom_command(
    OUTPUT ${generated}/${name}_generated.h
    COMMAND ${FLATC} --cpp --scoped-enums --no-warnings -o ${generated}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.fbs
    DEPENDS ${name}.fbs)
  target_sources(${target} PRIVATE ${generated}/${name}_generated.h)
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
  target_link_libraries(${target} PRIVATE nnferry_frontends_files)
endfunction()
