#include "runtime/build_identity.h"

#include <link.h>

// The linker puts it at the header of the library or program that this code is in.
extern "C" const ElfW(Ehdr) __ehdr_start  // NOLINT(bugprone-reserved-identifier)
    __attribute__((visibility("hidden")));

namespace nnferry {

Digest BuildIdentity() {
  Digest digest;
  digest.AddText(NNFERRY_VERSION);
  // The build ID is one of the notes, which lie in the file's first segment.
  const auto* image = reinterpret_cast<const std::byte*>(&__ehdr_start);
  asm("" : "+r"(image));  // The compiler knows only of the header, and would warn.
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(image + __ehdr_start.e_phoff);
  for (const ElfW(Phdr) & segment : std::span(segments, __ehdr_start.e_phnum)) {
    if (segment.p_type == PT_NOTE) digest.AddBytes({image + segment.p_offset, segment.p_filesz});
  }
  return digest;
}

}  // namespace nnferry
