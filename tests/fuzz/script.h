#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <tuple>
#include <typeindex>
#include <vector>

#include "base/buffer.h"
#include "harness.h"

// Turns bytes into calls of a C API that keep the rules which the API cannot check: handles are
// alive or null, and arrays are as long as their counts say.
//
// A call is one byte, which picks the function, then a field for each parameter and one for the
// result. A field is a 16-bit length and that many bytes. An empty one is 0 or null, and a handle
// is the number of a slot. tests/python/support/seeds.py writes the same format.
namespace nnferry::fuzz {

// Each fuzzer says which types are handles, and how to free one. Null if they are not freed.
template <typename T>
struct Handle {};
template <typename T>
concept IsHandle = requires {
  Handle<std::remove_const_t<T>>::kFree;
};

// Takes a T from the front, or what is left of one.
template <typename T>
T Take(Bytes& bytes) {
  T value{};
  const size_t size = std::min(sizeof(T), bytes.size());
  std::copy_n(bytes.data(), size, reinterpret_cast<std::byte*>(&value));
  bytes = bytes.subspan(size);
  return value;
}

class Script;

// Each fuzzer defines it for the structures that hold pointers.
template <typename T>
T TakeStructure(Script& script, Bytes field);

class Script {
 public:
  struct Function {
    template <typename R, typename... Parameters>
    Function(std::string_view name, R (*function)(Parameters...))
        : name(name), call([=](Script& script) { script.Call(name, function); }) {}

    std::string_view name;
    std::function<void(Script&)> call;
  };

  // A stand-in is called in place of the function of its name. Frees all that the calls leave.
  static void Run(Bytes input, std::span<const Function> functions,
                  std::span<const Function> stand_ins);

  // Memory that outlives the script's handles: `count` elements, the first of them from `bytes`.
  template <typename T>
  T* Array(Bytes bytes, size_t count) {
    return static_cast<T*>(Allocate(bytes, count * sizeof(T)));
  }

 private:
  static constexpr size_t kMaxCount = 1 << 14;
  struct Object {
    void* address;
    std::function<void()> free;
  };

  explicit Script(Bytes input) : rest_(input) {}
  Bytes NextField();
  void* Allocate(Bytes bytes, size_t size);
  // A name inside the working folder.
  const char* Text(Bytes field);
  void Forget(const void* address);

  template <typename T>
  void*& Slot(Bytes& field) {
    return slots_[{typeid(T*), Take<uint8_t>(field)}];
  }

  template <typename T>
  void Adopt(T* handle, Bytes field) {
    if (handle == nullptr) return;
    Slot<T>(field) = handle;
    if constexpr (!std::is_null_pointer_v<decltype(Handle<T>::kFree)>) {
      objects_.push_back({handle, [=] { Handle<T>::kFree(handle); }});
    }
  }

  // `count` is the largest that the call states.
  template <typename T>
  T Pointer(Bytes field, size_t count) {
    using Target = std::remove_pointer_t<T>;
    using Plain = std::remove_const_t<Target>;
    if (field.empty()) return nullptr;
    if constexpr (std::is_function_v<Target>) {
      return nullptr;
    } else if constexpr (IsHandle<Target>) {
      return static_cast<T>(Slot<Plain>(field));
    } else if constexpr (IsHandle<std::remove_pointer_t<Plain>>) {
      using Held = std::remove_const_t<std::remove_pointer_t<Plain>>;
      auto* handles = Array<Held*>({}, count + 1);
      for (size_t i = 0; i <= count && !field.empty(); ++i) {
        handles[i] = static_cast<Held*>(Slot<Held>(field));
      }
      return handles;
    } else if constexpr (std::is_same_v<Target, const char>) {
      return Text(field);
    } else if constexpr (std::is_void_v<Plain>) {
      return Allocate(field, last_size_);
    } else if constexpr (std::is_class_v<Plain>) {
      return new (Array<Plain>({}, 1)) Plain(TakeStructure<Plain>(*this, field));
    } else {
      // No count comes with a cache token, nor with a list that the library fills.
      return Array<Plain>(field, std::is_const_v<Target> ? std::max<size_t>(count, 32) : 2048);
    }
  }

  template <typename T>
  T Argument(Bytes field, size_t count) {
    if constexpr (std::is_pointer_v<T>) {
      return Pointer<T>(field, count);
    } else {
      return static_cast<T>(Take<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>(field));
    }
  }

  // Notes what the call has freed or made through one parameter.
  template <typename T>
  void Follow(T argument, Bytes field, bool frees) {
    using Target = std::remove_pointer_t<T>;
    using Held = std::remove_pointer_t<Target>;
    if constexpr (IsHandle<Held> && !std::is_const_v<Held>) {
      if (argument == nullptr) return;
      Bytes slot = field;
      void* before = Slot<Held>(slot);
      if (frees) return Forget(before);
      if constexpr (std::is_pointer_v<Target>) {
        if (*argument != before) Adopt(*argument, field);
      }
    }
  }

  template <typename R, typename... Parameters>
  void Call(std::string_view name, R (*function)(Parameters...)) {
    std::array<Bytes, sizeof...(Parameters) + 1> fields;
    for (Bytes& field : fields) field = NextField();
    const bool frees = name.ends_with("_free") || name.ends_with("_Destroy");

    [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
      size_t count = 0;
      (Measure<Parameters>(fields[kPlaces], count), ...);
      // An index may be anything. A count or a size may not, but they have the same types.
      if (count > kMaxCount && (IsArray<Parameters>() || ...)) return;
      count = std::min(count, kMaxCount);
      const std::tuple arguments{Argument<Parameters>(fields[kPlaces], count)...};
      if constexpr (IsHandle<std::remove_pointer_t<R>>) {
        Adopt(std::apply(function, arguments), fields.back());
      } else {
        std::apply(function, arguments);
      }
      (Follow(std::get<kPlaces>(arguments), fields[kPlaces], frees), ...);
    }
    (std::index_sequence_for<Parameters...>());
  }

  template <typename T>
  static constexpr bool IsArray() {
    return std::is_pointer_v<T> && !std::is_class_v<std::remove_pointer_t<T>>;
  }

  template <typename T>
  void Measure(Bytes field, size_t& count) {
    if constexpr (std::is_same_v<T, size_t> || std::is_same_v<T, uint32_t>) {
      last_size_ = Take<T>(field);
      count = std::max(count, last_size_);
    }
  }

  Bytes rest_;
  size_t last_size_ = 0;
  std::vector<Storage> memory_;
  std::vector<Object> objects_;
  std::map<std::pair<std::type_index, uint8_t>, void*> slots_;
};

}  // namespace nnferry::fuzz
