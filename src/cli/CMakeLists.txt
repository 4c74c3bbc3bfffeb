find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(formats REQUIRED IMPORTED_TARGET stb libexif libzip sndfile)

nnferry_layer(cli USES nnferry fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::formats)
# Nothing here is hot, and optimising CLI11 and the JSON library would double their build time.
set_source_files_properties(arguments.cc json_report.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(nnferry_command $<TARGET_OBJECTS:nnferry_cli>)
target_link_libraries(nnferry_command PRIVATE nnferry_cli)
set_target_properties(nnferry_command PROPERTIES OUTPUT_NAME nnferry)
