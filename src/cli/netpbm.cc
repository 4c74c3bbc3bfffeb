#include "cli/netpbm.h"

#include <algorithm>
#include <charconv>
#include <climits>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

constexpr std::string_view kSeparators = " \t\r\n#";

bool StartsWithSeparator(std::string_view text) { return text.find_first_of(kSeparators) == 0; }

// A comment goes on to the end of its line, and the two count as one separator.
void SkipSeparator(std::string_view& text) {
  const size_t last = text.starts_with('#') ? text.find_first_of("\r\n") : 0;
  text.remove_prefix(std::min(last, text.size() - 1) + 1);
}

int TakeNumber(std::string_view& text, std::string_view name, int most) {
  while (StartsWithSeparator(text)) SkipSeparator(text);
  int number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr -
                     text.data());
  if (number < 1 || number > most || !StartsWithSeparator(text)) {
    Fail("the image's {} is not a number from 1 to {}", name, most);
  }
  SkipSeparator(text);
  return number;
}

}  // namespace

bool IsNetpbm(std::string_view file) {
  return (file.starts_with("P5") || file.starts_with("P6")) && StartsWithSeparator(file.substr(2));
}

Image DecodeNetpbm(std::string_view file) {
  const bool is_grey = file.starts_with("P5");
  file.remove_prefix(2);
  Image image;
  image.width = TakeNumber(file, "width", INT_MAX);
  image.height = TakeNumber(file, "height", INT_MAX);
  const int white = TakeNumber(file, "maximum value", UINT16_MAX);

  const size_t sample_size = white > UINT8_MAX ? 2 : 1;
  const size_t count = static_cast<size_t>(image.width) * image.height;
  if (file.size() / sample_size / (is_grey ? 1 : 3) < count) {
    Fail("the image is cut short: {} bytes do not hold {} by {} pixels", file.size(), image.width,
         image.height);
  }
  const auto take_sample = [&] {
    int sample = 0;
    for (const char byte : file.substr(0, sample_size)) {
      sample = sample << 8 | static_cast<uint8_t>(byte);
    }
    file.remove_prefix(sample_size);
    return static_cast<uint8_t>((std::min(sample, white) * UINT8_MAX + white / 2) / white);
  };
  image.pixels.resize(count);
  for (Rgba& pixel : image.pixels) {
    const uint8_t first = take_sample();
    pixel = {first, is_grey ? first : take_sample(), is_grey ? first : take_sample(), UINT8_MAX};
  }
  return image;
}

}  // namespace nnferry::cli
