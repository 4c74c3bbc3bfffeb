#pragma once

#include <memory>

namespace nnferry {

template <typename Signature>
class FunctionRef;

// A callable that is referred to, never copied or allocated: C++26's std::function_ref.
template <typename Return, typename... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(std::addressof(callable)), call_([](const void* target, Args... args) -> Return {
          return (*static_cast<const Callable*>(target))(args...);
        }) {}

  Return operator()(Args... args) const { return call_(callable_, args...); }

 private:
  const void* callable_;
  Return (*call_)(const void*, Args...);
};

}  // namespace nnferry
