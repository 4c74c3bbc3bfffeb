#include "devices/cpu/isa.h"

#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <array>
#include <vector>

#include <fmt/format.h>

namespace nnferry::cpu {

// CMake defines NNFERRY_BUILT_ISAS as one NNFERRY_BUILT(name) for each set of kernels.
#define NNFERRY_BUILT(isa)       \
  namespace isa {                \
  extern const Kernels kKernels; \
  }
NNFERRY_BUILT_ISAS
#undef NNFERRY_BUILT

namespace {

#define NNFERRY_BUILT(isa) {#isa, &isa::kKernels},
constexpr Isa kBuilt[] = {NNFERRY_BUILT_ISAS};
#undef NNFERRY_BUILT

Isa Offer(std::string_view name, bool runs_here) {
  for (const Isa& isa : kBuilt) {
    if (runs_here && isa.name == name) return isa;
  }
  return {name, nullptr};
}

#if defined(__x86_64__)
auto Detect() {
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  // Clang 14 has no name for AVX-VNNI.
  unsigned features = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
  return std::array{
      Offer("baseline", true), Offer("sse4", __builtin_cpu_supports("sse4.2")),
      Offer("avx2", avx2),     Offer("avxvnni", avx2 && (features >> 4 & 1) != 0),
      Offer("avx512", avx512), Offer("avx512vnni", avx512 && __builtin_cpu_supports("avx512vnni"))};
}
#else
auto Detect() {
  const bool dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  return std::array{Offer("neon", true), Offer("neondot", dot),
                    Offer("neoni8mm", dot && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0)};
}
#endif

}  // namespace

std::span<const Isa> AllIsas() {
  static const auto kIsas = Detect();
  return kIsas;
}

Result<Isa> ChooseIsa(std::string_view cap) {
  if (cap == "baseline") cap = AllIsas().front().name;
  Isa best{};
  std::vector<std::string_view> names;
  bool reached = false;
  for (const Isa& isa : AllIsas()) {
    if (!reached && isa.kernels != nullptr) best = isa;
    reached = reached || isa.name == cap;
    names.push_back(isa.name);
  }
  if (!cap.empty() && !reached) {
    return Invalid("unknown instruction set '{}'; the instruction sets are {}", cap,
                   fmt::join(names, ", "));
  }
  if (best.kernels == nullptr) return Unsupported("this build has no kernels that may run here");
  return best;
}

bool HasSpareAdders([[maybe_unused]] const Kernels& kernels) {
#if defined(__x86_64__)
  // Zen has as many adders as multipliers, but it takes AVX-512's registers to feed them all.
  return __builtin_cpu_is("amd") && kernels.vector_bytes == 64;
#else
  return false;
#endif
}

int64_t L2CacheBytes() {
  // Most Arm systems report none.
  constexpr int64_t kUsual = int64_t{512} << 10;
  const int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return bytes >= kUsual / 4 ? bytes : kUsual;
}

}  // namespace nnferry::cpu
