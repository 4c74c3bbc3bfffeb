#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>

namespace nnferry {

inline constexpr size_t kCacheLine = 64;

// Uninitialised memory that starts on a cache line. Throws std::bad_alloc, as containers do.
class Storage {
 public:
  Storage() = default;
  explicit Storage(size_t size);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  struct Free {
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Free> data_;
  size_t size_ = 0;
};

// Immutable bytes that copies share. A default Buffer is absent, which differs from being empty.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Storage storage);
  // `owner` keeps `bytes` alive.
  Buffer(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
      : bytes_(bytes), owner_(std::move(owner)) {}

  // For bytes that the caller keeps alive for as long as any copy is read.
  static Buffer Borrow(std::span<const std::byte> bytes);
  static Buffer Copy(std::span<const std::byte> bytes);
  template <typename Range>
  static Buffer CopyOf(const Range& values) {
    return Copy(std::as_bytes(std::span(values)));
  }

  explicit operator bool() const { return owner_ != nullptr; }
  const std::byte* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  std::span<const std::byte> bytes() const { return bytes_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }
  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size() / sizeof(T)};
  }

  // The range must lie inside the buffer.
  Buffer Slice(size_t offset, size_t size) const { return {bytes_.subspan(offset, size), owner_}; }

 private:
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
};

}  // namespace nnferry
