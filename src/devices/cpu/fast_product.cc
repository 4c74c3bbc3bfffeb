#include "devices/cpu/fast_product.h"

#include <algorithm>
#include <cstring>

#include "base/integer_math.h"

namespace nnferry::cpu {
namespace {

// A table begins with a cache line that holds what Kernels::prepare_weights returned.
constexpr int64_t kHeaderBytes = kCacheLine;
float LeastSpread(const std::byte* packed) { return *reinterpret_cast<const float*>(packed); }
bool IsRewritten(const std::byte* packed) { return LeastSpread(packed) != 0; }

// The same product for only some of its rows. Its row terms are no longer of use.
GemmArgs RowsOf(GemmArgs args, int64_t first, int64_t count) {
  args.extent.rows = count;
  if (args.row_offsets != nullptr) {
    args.row_offsets += first;
  } else {
    args.input.data += first * args.input.pitch;
  }
  if (args.row_scales != nullptr) args.row_scales += first;
  args.output.data += first * args.output.pitch;
  if (Source& residual = args.epilogue.residual; residual.data != nullptr)
    residual.data += first * residual.pitch;
  return args;
}

// A multiple of the kernels' four rows at a time, and a cache line of row terms.
constexpr int64_t kRowUnit = 16;

bool Applies(const Machine& machine, Arithmetic arithmetic, const FastProduct::Size& size) {
  // A longer row would leave each value fewer bits than float16 has.
  constexpr int64_t kLongestNarrowed = 1024;
  if (arithmetic == Arithmetic::kFloat) return false;
  if (arithmetic == Arithmetic::kNarrowed) {
    return machine.allow_fp16 && size.segments * size.steps <= kLongestNarrowed;
  }
  // Fewer rows only wait for their weights.
  return machine.has_spare_adders &&
         size.rows >= (arithmetic == Arithmetic::kPairedFloat ? 24 : 16);
}

}  // namespace

FastProduct::FastProduct(const Context& context, Arithmetic arithmetic, const Size& size)
    : kernels_(context.kernels),
      arithmetic_(arithmetic),
      extent_{size.segments * size.steps, RoundUp(size.columns, context.lanes())},
      row_bytes_(RoundUp(extent_.rows * 4, kCacheLine) + kCacheLine),
      block_rows_(RoundUp(std::max(context.l2_bytes / 4 / row_bytes_, 2 * kRowUnit), kRowUnit)),
      firsts_(row_bytes_) {
  for (int64_t step = 0; step < row_bytes_ / 4; ++step) {
    const bool is_first = step % kPairingBlock == 0 && step + kPairingBlock <= extent_.rows;
    firsts_.as<int32_t>()[step] = is_first ? -1 : 0;
  }
}

// In cycles for one row, as measured on Zen 5.
double FastProduct::RelativeCost(const Machine& machine, Arithmetic arithmetic, const Size& size) {
  if (!Applies(machine, arithmetic, size)) return 1;
  const Kernels& kernels = machine.kernels;
  const int64_t lanes = kernels.vector_bytes / 4;
  const auto inputs = static_cast<double>(size.segments * CeilDiv(size.steps, lanes));
  const auto outputs = static_cast<double>(CeilDiv(size.columns, lanes));
  const double plain = static_cast<double>(size.segments * size.steps) / 2;
  const double share =
      arithmetic == Arithmetic::kNarrowed ? kernels.float_rate / kernels.short_rate : 0.73;
  const double besides = arithmetic == Arithmetic::kPairedShort ? 4 + 2 * inputs + outputs
                                                                : 8 + 6 * inputs + 2 * outputs;
  return std::min(1.0, share + besides / (outputs * plain));
}

Arithmetic FastProduct::ChooseForFloats(const Machine& machine, const Size& size) {
  // A smaller gain would not make up for the layers whose rows turn out not to suit.
  constexpr double kBreakEven = 0.92;
  const auto cost = [&](Arithmetic arithmetic) {
    return arithmetic == Arithmetic::kFloat ? kBreakEven : RelativeCost(machine, arithmetic, size);
  };
  return std::min({Arithmetic::kFloat, Arithmetic::kPairedFloat, Arithmetic::kNarrowed},
                  [&](Arithmetic a, Arithmetic b) { return cost(a) < cost(b); });
}

int64_t FastProduct::PackedSteps() const {
  return arithmetic_ == Arithmetic::kNarrowed ? CeilDiv(extent_.rows, 2) : extent_.rows;
}

int64_t FastProduct::table_bytes() const {
  const int64_t column_bytes = RoundUp(extent_.columns * 4, kCacheLine);
  return kHeaderBytes + column_bytes + (CopiesRows() ? column_bytes + row_bytes_ : 0);
}

WeightTable FastProduct::ArraysOf(const std::byte* packed) const {
  auto* terms = reinterpret_cast<float*>(const_cast<std::byte*>(packed) + kHeaderBytes);
  if (!CopiesRows()) return {terms};
  return {terms, terms + extent_.columns, terms + 2 * extent_.columns};
}

int64_t FastProduct::PanelsOffset() const {
  return table_bytes() +
         (arithmetic_ == Arithmetic::kNarrowed ? extent_.rows * extent_.columns * 4 : 0);
}

int64_t FastProduct::packed_bytes() const {
  return PanelsOffset() + PackedSteps() * extent_.columns * 4;
}

void FastProduct::Rewrite(std::byte* packed) const {
  std::memset(packed, 0, table_bytes());
  std::byte* panels = packed + table_bytes();
  const auto prepare = [&](std::byte* weights) {
    *reinterpret_cast<float*>(packed) =
        kernels_.prepare_weights(arithmetic_, weights, extent_, ArraysOf(packed));
  };
  if (arithmetic_ == Arithmetic::kNarrowed) {
    const Storage copy(PanelsOffset() - table_bytes());
    std::memcpy(copy.data(), panels, copy.size());
    prepare(copy.data());
    std::memcpy(packed + PanelsOffset(), copy.data(), packed_bytes() - PanelsOffset());
    return;
  }
  prepare(panels);
  if (arithmetic_ == Arithmetic::kPairedFloat && IsRewritten(packed)) HalvePanels(panels);
}

void FastProduct::HalvePanels(std::byte* panels) const {
  if (kernels_.panel_vectors != 4) return;
  const int64_t half = 2 * kernels_.vector_bytes;
  const Storage whole(2 * half * extent_.rows);
  for (int64_t i = 0; i < extent_.columns * 2 / half; ++i, panels += whole.size()) {
    std::memcpy(whole.data(), panels, whole.size());
    for (const int64_t side : {0, 1}) {
      kernels_.copy({whole.data() + side * half, 2 * half}, nullptr,
                    {panels + side * half * extent_.rows, half}, {extent_.rows, half});
    }
  }
}

std::string_view FastProduct::Prefix(const std::byte* packed) const {
  if (!IsRewritten(packed)) return "";
  return arithmetic_ == Arithmetic::kNarrowed ? "narrowed " : "paired ";
}

int64_t FastProduct::ScratchBytes(int64_t rows) const {
  const int64_t block = RoundUp(CopiesRows() ? std::min(rows, block_rows_) : rows, kRowUnit);
  return 3 * block * 4 + (CopiesRows() ? block * row_bytes_ : 0);
}

void FastProduct::Multiply(const GemmArgs& plain, const std::byte* packed, int64_t first_column,
                           std::byte* scratch) const {
  if (!IsRewritten(packed)) return kernels_.gemm(plain);
  const WeightTable arrays = ArraysOf(packed);
  const int64_t block = CopiesRows() ? std::min(plain.extent.rows, block_rows_) : plain.extent.rows;
  const int64_t array_bytes = RoundUp(block, kRowUnit) * 4;
  const PreparedRows rows{scratch,
                          reinterpret_cast<float*>(scratch + array_bytes),
                          {scratch + 3 * array_bytes, row_bytes_},
                          LeastSpread(packed),
                          reinterpret_cast<bool*>(scratch + 2 * array_bytes)};
  for (int64_t first = 0; first < plain.extent.rows; first += block) {
    const GemmArgs given = RowsOf(plain, first, std::min(block, plain.extent.rows - first));
    GemmArgs args = given;
    args.arithmetic = arithmetic_;
    kernels_.prepare_rows(args, arrays.step_scales, firsts_.as<int32_t>(), rows);
    args.row_terms = rows.terms;
    args.column_terms = static_cast<int32_t*>(arrays.column_terms) + first_column;
    if (!CopiesRows()) return kernels_.gemm(args);
    args.input = {rows.copies.data, rows.copies.pitch};
    args.row_offsets = nullptr;
    args.segment_offsets = &kOneSegment;
    args.segments = 1;
    args.steps = PackedSteps();
    args.weights = packed + PanelsOffset() + first_column * args.steps * 4;
    args.row_scales = rows.scales;
    args.column_scales = arrays.column_scales + first_column;
    MultiplyBlock(given, args, rows.is_unsuited);
  }
}

// A few unsuited rows are multiplied again afterwards, as that keeps the tiles tall.
void FastProduct::MultiplyBlock(const GemmArgs& plain, GemmArgs& args,
                                const bool* is_unsuited) const {
  const int64_t fours = CeilDiv(args.extent.rows, 4);
  const int64_t unsuited = std::count(is_unsuited, is_unsuited + fours, true);
  const bool is_mostly_suited = unsuited * (arithmetic_ == Arithmetic::kNarrowed ? 3 : 5) < fours;
  if (is_mostly_suited) kernels_.gemm(args);
  args.column_terms = nullptr;
  const GemmArgs& exact = arithmetic_ == Arithmetic::kNarrowed ? plain : args;
  if (!is_mostly_suited) return kernels_.gemm(exact);
  for (int64_t row = 0; row < args.extent.rows; row += 4) {
    if (is_unsuited[row / 4])
      kernels_.gemm(RowsOf(exact, row, std::min<int64_t>(4, args.extent.rows - row)));
  }
}

}  // namespace nnferry::cpu
