# nnferry_layer(<folder> [USES <target>...])
#
# Makes the static library nnferry_<folder> from the sources in src/<folder>. Its include path holds
# a link to that folder alone, so including a layer that USES does not name fails to compile.
function(nnferry_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES")
  string(REPLACE "/" "_" target "nnferry_${folder}")

  set(root ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${root}/${folder} SYMBOLIC)

  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PUBLIC ${layer_USES})
endfunction()
