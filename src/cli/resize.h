#pragma once

#include "cli/image.h"

namespace nnferry::cli {

// Stretches bilinearly, averaging where it shrinks, as Pillow does. The stb_image_resize of
// Debian 12 aborts at some sizes.
Image Resize(Image image, int width, int height);

}  // namespace nnferry::cli
