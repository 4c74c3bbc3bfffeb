#pragma once

#include <string_view>

#include "cli/image.h"

// Binary PPM and PGM. stb_image reads them too, but its version in Debian 12 overlooks a file that
// is cut short, and misreads a maximum value other than 255.
namespace nnferry::cli {

bool IsNetpbm(std::string_view file);
Image DecodeNetpbm(std::string_view file);

}  // namespace nnferry::cli
