#include "cli/image.h"

#include <climits>
#include <cstring>
#include <memory>

#include <libexif/exif-data.h>
#include <stb_image.h>

#include "cli/error.h"
#include "cli/netpbm.h"

namespace nnferry::cli {
namespace {

constexpr int kChannels = sizeof(Rgba);

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG\r\n\x1a\n"); }
bool IsJpeg(std::string_view file) { return file.starts_with("\xff\xd8\xff"); }

const unsigned char* BytesOf(std::string_view file) {
  return reinterpret_cast<const unsigned char*>(file.data());
}

Image BlankImage(int width, int height) {
  return {width, height, std::vector<Rgba>(static_cast<size_t>(width) * height)};
}

Image DecodeWithStb(std::string_view file) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(BytesOf(file), static_cast<int>(file.size()), &width, &height, nullptr,
                            kChannels),
      &stbi_image_free);
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    Fail("the {} image is damaged or of a rare kind ({})", IsPng(file) ? "PNG" : "JPEG",
         reason != nullptr && *reason != '\0' ? reason : "cut short");
  }
  Image image = BlankImage(width, height);
  std::memcpy(image.pixels.data(), pixels.get(), image.pixels.size() * kChannels);
  return image;
}

int ExifOrientation(std::string_view jpeg) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(BytesOf(jpeg), static_cast<unsigned>(jpeg.size())), &exif_data_unref);
  if (!exif) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

Image TurnUpright(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image upright = transposed ? BlankImage(stored.height, stored.width)
                             : BlankImage(stored.width, stored.height);
  auto pixel = upright.pixels.begin();
  for (int row = 0; row < upright.height; ++row) {
    for (int column = 0; column < upright.width; ++column) {
      int x = transposed ? row : column;
      int y = transposed ? column : row;
      if (from_right) x = stored.width - 1 - x;
      if (from_bottom) y = stored.height - 1 - y;
      *pixel++ = stored.pixels[static_cast<size_t>(y) * stored.width + x];
    }
  }
  return upright;
}

}  // namespace

bool IsImage(std::string_view file) { return IsPng(file) || IsJpeg(file) || IsNetpbm(file); }

Image DecodeImage(std::string_view file) {
  if (file.size() > INT_MAX / kChannels) Fail("an image of {} bytes is too large", file.size());
  if (IsNetpbm(file)) return DecodeNetpbm(file);
  Image image = DecodeWithStb(file);
  return TurnUpright(std::move(image), IsJpeg(file) ? ExifOrientation(file) : 1);
}

}  // namespace nnferry::cli
