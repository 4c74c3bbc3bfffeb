#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace nnferry::python {

// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  // Before 3.14, an interpreter that is ending unwinds a daemon thread that asks for the lock. With
  // nanobind's own guard that aborts the process, so the thread waits for the end instead.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (const abi::__forced_unwind&) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_;
};

template <typename Function>
auto WithoutGil(const Function& function) {
  const ReleasedGil released;
  return function();
}

}  // namespace nnferry::python
