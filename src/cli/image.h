#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace nnferry::cli {

using Rgba = std::array<uint8_t, 4>;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<Rgba> pixels;  // Row by row.
};

// PNG, JPEG, or binary PPM or PGM.
bool IsImage(std::string_view file);
// A JPEG is turned upright, as its EXIF orientation says.
Image DecodeImage(std::string_view file);

}  // namespace nnferry::cli
