#include "frontends/nnrt/cache_folder.h"

#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <optional>

#include "base/mapped_file.h"
#include "base/replace_file.h"
#include "frontends/nnrt/serialise.h"

namespace nnferry::nnrt {
namespace {

constexpr std::string_view kModelFile = "0.nncache";
constexpr std::string_view kInfoFile = "cache_info.nncache";

std::string PathOf(const CacheFolder& folder, std::string_view file) {
  return fmt::format("{}/{}{}", folder.path, folder.prefix, file);
}

std::optional<uint32_t> StoredVersion(const CacheFolder& folder) {
  const Result<Buffer> info = MapFile(PathOf(folder, kInfoFile));
  if (!info) return std::nullopt;
  const std::span<const char> text = info->as<char>();
  uint32_t version = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), version).ec != std::errc())
    return std::nullopt;
  return version;
}

Outcome<> Update(const std::string& path, std::span<const std::byte> bytes) {
  const Result<Buffer> present = MapFile(path);
  if (present && present->size() == bytes.size() &&
      std::memcmp(present->data(), bytes.data(), bytes.size()) == 0) {
    return {};
  }
  const int error = ReplaceFile(path, {bytes});
  if (error == 0) return {};
  return Refuse(OH_NN_SAVE_CACHE_EXCEPTION,
                fmt::format("cannot write {}: {}", path, std::generic_category().message(error)));
}

}  // namespace

Outcome<> CacheFolder::Check() const {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error) || access(path.c_str(), X_OK) != 0) {
    return Refuse(OH_NN_INVALID_PATH,
                  fmt::format("the cache's folder '{}' cannot be opened", path));
  }
  const uint32_t stored = StoredVersion(*this).value_or(0);
  if (stored > version)
    return Invalid("{} holds version {}, which is later than {}", path, stored, version);
  return {};
}

Outcome<std::shared_ptr<const Draft>> CacheFolder::Load() const {
  const Result<Buffer> file = MapFile(PathOf(*this, kModelFile));
  if (!file || StoredVersion(*this) != version) {
    return Refuse(OH_NN_INVALID_FILE,
                  fmt::format("{} holds no cache of version {}", path, version));
  }
  return NNF_TRY(Deserialise(*file));
}

// The version goes last, so that a new one never vouches for the earlier model.
Outcome<> CacheFolder::Store(const Model& model) const {
  NNF_TRY(Update(PathOf(*this, kModelFile), NNF_TRY(Serialise(model)).bytes()));
  const std::string info = fmt::format("{}\n", version);
  return Update(PathOf(*this, kInfoFile), std::as_bytes(std::span(info)));
}

}  // namespace nnferry::nnrt
