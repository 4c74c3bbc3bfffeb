#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {

extern const Kernels kKernels = {
    .vector_bytes = kVectorBytes,
    .panel_vectors = kPanelVectors,
    .input_offset = kDotInputOffset,
    .float_rate = 2.0 * kLanes,
    .byte_rate = (kHasDot ? 8.0 : 3.0) * kLanes,
    .short_rate = (HWY_ARCH_ARM_A64 ? 1.0
                   : kHasDot        ? 4.0
                                    : 3.0) *
                  kLanes,
    .gemm = Gemm,
    .row_sums = RowSums,
    .prepare_weights = PrepareWeights,
    .prepare_rows = PrepareRows,
    .depthwise = Depthwise,
    .nibble_gemm = NibbleGemm,
    .wide_depthwise = WideDepthwise,
    .requantize_wide = RequantizeWide,
    .winograd_filter = WinogradFilter,
    .winograd_input = WinogradInput,
    .winograd_output = WinogradOutput,
    .unary = Unary,
    .binary = Binary,
    .lookup = Lookup,
    .quantize = Quantize,
    .dequantize = Dequantize,
    .softmax = Softmax,
    .softmax_bytes = SoftmaxBytes,
    .layer_norm = LayerNorm,
    .range = Range,
    .pool = Pool,
    .reduce_columns = ReduceColumns,
    .reduce_rows = ReduceRows,
    .locate_in_columns = LocateInColumns,
    .locate_in_rows = LocateInRows,
    .blend_columns = BlendColumns,
    .blend_rows = BlendRows,
    .copy = Copy,
    .transpose = Transpose,
};

}  // namespace nnferry::cpu::NNFERRY_ISA
