#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>

namespace nnferry {

// Gives the file these contents at once, or not at all, and returns an errno. If another process
// is replacing it just then, that one's contents stand.
int ReplaceFile(const std::string& path, std::initializer_list<std::span<const std::byte>> parts);

}  // namespace nnferry
