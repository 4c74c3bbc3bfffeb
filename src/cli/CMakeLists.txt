nnferry_layer(cli USES nnferry fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json
                       PkgConfig::libexif PkgConfig::libzip PkgConfig::sndfile PkgConfig::stb)
# Nothing here is hot, and optimising CLI11 and the JSON library would double their build time.
set_source_files_properties(arguments.cc json_report.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(nnferry_command $<TARGET_OBJECTS:nnferry_cli>)
target_link_libraries(nnferry_command PRIVATE nnferry_cli)
set_target_properties(nnferry_command PROPERTIES OUTPUT_NAME nnferry)
