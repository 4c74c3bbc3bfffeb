#pragma once

#include "devices/cpu/kernels/kernels.h"

namespace nnferry::cpu::NNFERRY_ISA {

// What Kernels points to, for the instruction set that is being compiled.

void Gemm(const GemmArgs& args);
void RowSums(const GemmArgs& args, int64_t length, int32_t factor, int32_t* sums);
float PrepareWeights(Arithmetic arithmetic, std::byte* weights, Extent extent,
                     const WeightTable& table);
void PrepareRows(const GemmArgs& given, const float* step_scales, const int32_t* firsts,
                 const PreparedRows& target);
void Depthwise(const DepthwiseArgs& args);
void NibbleGemm(const NibbleArgs& args);
void WideDepthwise(Source input, Source weights, Extent extent, int32_t* sums);
void RequantizeWide(const WideSums& sums, Target output, Extent extent);

void WinogradFilter(const WinogradArgs& args, Source taps, int64_t bytes, Target positions);
void WinogradInput(const WinogradArgs& args, Source image);
void WinogradOutput(const WinogradArgs& args, const void* bias, const float* multipliers,
                    const Epilogue& epilogue, Target output);

void Unary(const UnaryArgs& args, Source input, Target output, Extent extent);
void Binary(const BinaryArgs& args, Target output, Extent extent);
void Lookup(const uint8_t* table, Source input, Target output, Extent extent);
void Quantize(const ByteOutput& bytes, Source input, Target output, Extent extent);
void Dequantize(const ByteInput& bytes, Source input, Target output, Extent extent);

void Softmax(float beta, Source input, Target output, Extent extent);
void SoftmaxBytes(const int32_t* exponentials, const ByteOutput& bytes, Source input, Target output,
                  Extent extent, int32_t* scratch);
void LayerNorm(float epsilon, const float* scale, const float* offset, Source input, Target output,
               Extent extent);
void Range(Source input, Extent extent, Bounds* bounds);

void Pool(const PoolArgs& args, Target output);
void ReduceColumns(const ReduceArgs& args, Source input, Extent extent, std::byte* output);
void ReduceRows(const ReduceArgs& args, Source input, Extent extent, std::byte* output);
void LocateInColumns(const ReduceArgs& args, Source input, Extent extent, int32_t* indices);
void LocateInRows(const ReduceArgs& args, Source input, Extent extent, int32_t* indices);

void BlendColumns(const std::byte* row, const ColumnBlend* columns, Extent extent,
                  int32_t zero_point, float* blended);
void BlendRows(const RowBlends& blends, Target output, Extent extent);

void Copy(Source input, const int32_t* row_offsets, Target output, Extent extent);
void Transpose(int64_t element_bytes, Source input, Target output, Extent extent);

}  // namespace nnferry::cpu::NNFERRY_ISA
