#include "devices/cpu/fast_product.h"

#include <algorithm>
#include <cstring>

#include "base/integer_math.h"

namespace nnferry::cpu {
namespace {

// A table begins with a cache line, whose first byte says whether the panels were rewritten.
constexpr int64_t kHeaderBytes = kCacheLine;
bool IsRewritten(const std::byte* packed) { return packed[0] != std::byte{0}; }

// A multiple of the kernels' four rows at a time, and a cache line of row terms.
constexpr int64_t kRowUnit = 16;

bool Applies(const Machine& machine, Arithmetic arithmetic, const FastProduct::Size& size) {
  // A longer row would leave each value fewer bits than float16 has.
  constexpr int64_t kLongestNarrowed = 2048;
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
                                                                : 6 + 6 * inputs + 2 * outputs;
  return std::min(1.0, share + besides / (outputs * plain));
}

Arithmetic FastProduct::ChooseForFloats(const Machine& machine, const Size& size) {
  const auto cost = [&](Arithmetic arithmetic) {
    return arithmetic == Arithmetic::kFloat ? 0.98 : RelativeCost(machine, arithmetic, size);
  };
  return std::ranges::min({Arithmetic::kFloat, Arithmetic::kPairedFloat, Arithmetic::kNarrowed}, {},
                          cost);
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

int64_t FastProduct::Rewrite(std::byte* packed) const {
  std::memset(packed, 0, table_bytes());
  std::byte* panels = packed + table_bytes();
  const bool is_even = kernels_.prepare_weights(arithmetic_, panels, extent_, ArraysOf(packed));
  packed[0] = std::byte{is_even};
  if (is_even && arithmetic_ == Arithmetic::kPairedFloat) HalvePanels(panels);
  return table_bytes() + (is_even ? PackedSteps() : extent_.rows) * extent_.columns * 4;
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
  return block * (8 + (CopiesRows() ? row_bytes_ : 0));
}

void FastProduct::Multiply(const GemmArgs& plain, const std::byte* packed, int64_t first_column,
                           std::byte* scratch) const {
  if (!IsRewritten(packed)) return kernels_.gemm(plain);
  const WeightTable arrays = ArraysOf(packed);
  const int64_t block = CopiesRows() ? std::min(plain.extent.rows, block_rows_) : plain.extent.rows;
  const int64_t array_bytes = RoundUp(block, kRowUnit) * 4;
  const PreparedRows rows{scratch,
                          reinterpret_cast<float*>(scratch + array_bytes),
                          {scratch + 2 * array_bytes, row_bytes_}};

  GemmArgs given = plain;
  given.arithmetic = arithmetic_;
  GemmArgs args = given;
  if (CopiesRows()) {
    args.input = {rows.copies.data, rows.copies.pitch};
    args.row_offsets = nullptr;
    args.segment_offsets = &kOneSegment;
    args.segments = 1;
    args.steps = PackedSteps();
    args.weights = packed + table_bytes() + first_column * args.steps * 4;
    args.row_scales = rows.scales;
    args.column_scales = arrays.column_scales + first_column;
  }
  args.row_terms = rows.terms;
  for (int64_t left = plain.extent.rows;; left -= block) {
    args.extent.rows = given.extent.rows = std::min(block, left);
    const bool pairs =
        kernels_.prepare_rows(given, arrays.step_scales, firsts_.as<int32_t>(), rows);
    args.column_terms = pairs ? static_cast<int32_t*>(arrays.column_terms) + first_column : nullptr;
    kernels_.gemm(args);
    if (left <= block) return;
    if (given.row_offsets != nullptr) {
      given.row_offsets += block;
    } else {
      given.input.data += block * given.input.pitch;
    }
    args.output.data += block * args.output.pitch;
    if (Source& residual = args.epilogue.residual; residual.data != nullptr) {
      residual.data += block * residual.pitch;
    }
  }
}

}  // namespace nnferry::cpu
