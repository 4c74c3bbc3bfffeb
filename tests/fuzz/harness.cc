#include "harness.h"

#include <sys/resource.h>
#include <unistd.h>

#include <malloc.h>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "base/time_limits.h"

namespace nnferry::fuzz {
namespace {

namespace fs = std::filesystem;

// libFuzzer's own allocations are not limited.
std::atomic<bool> is_limited = false;

bool IsRefused(size_t size) { return is_limited && size > kMaxAllocation; }

// For the time of one input, the working folder is an empty one, and memory is limited.
class Confinement {
 public:
  Confinement() {
    Require(mkdtemp(scratch_.data()) != nullptr, "a temporary folder can be made");
    fs::current_path(scratch_);
    // It limits shared memory too.
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &file_size_);
    const rlimit small{kMaxAllocation, file_size_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    is_limited = true;
  }
  ~Confinement() {
    is_limited = false;
    setrlimit(RLIMIT_FSIZE, &file_size_);
    std::error_code ignored;
    fs::current_path(home_, ignored);
    fs::remove_all(scratch_, ignored);
  }

 private:
  fs::path home_ = fs::current_path();
  std::string scratch_ = fs::temp_directory_path() / "nnferry_fuzz_XXXXXX";
  rlimit file_size_{};
};

}  // namespace

void Require(bool condition, const char* what) {
  if (condition) return;
  fmt::print(stderr, "It is not true that {}\n", what);
  std::abort();
}

}  // namespace nnferry::fuzz

void* operator new(size_t size) {
  void* data = nnferry::fuzz::IsRefused(size) ? nullptr : std::malloc(size);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t /*size*/) noexcept { std::free(data); }

extern "C" int posix_memalign(void** memptr, size_t alignment, size_t size) noexcept {
  *memptr = nnferry::fuzz::IsRefused(size) ? nullptr : memalign(alignment, size);
  return *memptr != nullptr ? 0 : ENOMEM;
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  setenv("NNFERRY_LOG", "off", 0);
  setenv("NNFERRY_OPTIONS", "num_threads=1", 1);
  setenv("VK_ICD_FILENAMES", "none", 1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {
  using namespace std::chrono_literals;
  const nnferry::fuzz::Confinement confinement;
  const nnferry::TimeLimits limits(nnferry::TimeLimits::Clock::now() + 1s, 20ms);
  nnferry::fuzz::Fuzz({data, size});
  return 0;
}
