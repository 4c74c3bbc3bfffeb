#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>

#include "frontends/nnapi/outcome.h"
#include "runtime/device.h"

// Turns C++ functions into C entry points, with what all of those share. A parameter that the C++
// function takes by reference must not be null, a handle becomes its object, no exception escapes,
// and the reason for a failure is logged.
namespace nnferry::nnapi {

// A handle owns a share of its object. Objects share what they need of each other, and so may be
// freed in any order.
template <typename T>
concept Object = requires {
  typename T::Handle;
};

template <Object T>
T& ObjectOf(const typename T::Handle* handle) {
  return **reinterpret_cast<const std::shared_ptr<std::remove_const_t<T>>*>(handle);
}

template <Object T>
void Free(typename T::Handle* handle) {
  delete reinterpret_cast<std::shared_ptr<T>*>(handle);
}

// A parameter through which a function makes a T. The caller gets it only if the call succeeds.
template <Object T>
struct New {
  T* operator->() const { return object; }
  T* object;
};

Outcome RefuseNull(int64_t argument);

// Logs a failure, and gives its code.
int Conclude(std::string_view function, const Outcome& outcome) noexcept;

// How a C argument becomes a Parameter. By default it is the same value.
template <typename Parameter>
struct Passed {
  explicit Passed(Parameter value) : value(value) {}
  bool is_missing() const { return false; }
  Parameter get() const { return value; }
  void Commit() {}

  Parameter value;
};

template <typename T>
struct Passed<T&> {
  template <typename C>
  explicit Passed(C* pointer) {
    if constexpr (Object<T>) {
      target = pointer != nullptr ? &ObjectOf<T>(pointer) : nullptr;
    } else if constexpr (std::is_same_v<T, const Device>) {
      target = reinterpret_cast<T*>(pointer);
    } else {
      target = pointer;
    }
  }
  bool is_missing() const { return target == nullptr; }
  T& get() const { return *target; }
  void Commit() {}

  T* target;
};

template <typename T>
struct Passed<New<T>> {
  explicit Passed(typename T::Handle** place) : place(place) {
    if (place != nullptr) *place = nullptr;
  }
  bool is_missing() const { return place == nullptr; }
  New<T> get() {
    handle = std::make_unique<std::shared_ptr<T>>(std::make_shared<T>());
    return {handle->get()};
  }
  void Commit() { *place = reinterpret_cast<typename T::Handle*>(handle.release()); }

  typename T::Handle** place;
  std::unique_ptr<std::shared_ptr<T>> handle;
};

template <typename... Parameters>
struct Caller {
  template <typename Function, typename... C>
  static Outcome Call(Function function, C... arguments) {
    const auto call = [&](Passed<Parameters>... passed) -> Outcome {
      const bool missing[] = {passed.is_missing()...};
      const auto place = std::find(std::begin(missing), std::end(missing), true) - missing;
      if (place < std::ssize(missing)) return RefuseNull(place);
      Outcome outcome = std::invoke(function, passed.get()...);
      if (outcome) (passed.Commit(), ...);
      return outcome;
    };
    return CatchAll([&] { return call(Passed<Parameters>(arguments)...); });
  }
};

template <typename... Parameters>
Caller<Parameters...> CallerOf(Outcome (*)(Parameters...));
template <typename T, typename... Parameters>
Caller<T&, Parameters...> CallerOf(Outcome (T::*)(Parameters...));
template <typename T, typename... Parameters>
Caller<const T&, Parameters...> CallerOf(Outcome (T::*)(Parameters...) const);

template <auto kFunction, typename Name, typename... C>
void Bind(int (*&slot)(C...), Name /*name*/) {
  slot = [](C... arguments) {
    return Conclude(Name()(), decltype(CallerOf(kFunction))::Call(kFunction, arguments...));
  };
}

#define NNFERRY_BIND(table, member, ...) Bind<__VA_ARGS__>((table).member, [] { return #member; })

}  // namespace nnferry::nnapi
