#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/elementwise_kinds.h"

namespace nnferry::cpu {

// The boundary between the device and its kernels, which are compiled once for each instruction
// set. It holds plain data alone: an inline function here could be linked, with AVX-512 in it, into
// code that must run anywhere.
//
// Elements are float32, or quantised uint8 ("bytes"). Pitches and offsets count bytes. A kernel
// touches nothing outside the rows that it is given.

struct Source {
  const std::byte* data;
  int64_t pitch;  // From one row to the next.
};

struct Target {
  std::byte* data;
  int64_t pitch;
};

struct Extent {
  int64_t rows;
  int64_t columns;
};

// How bytes stand for real values.
struct ByteInput {
  float scale;
  int32_t zero_point;
};

// A Quantizer, for kernels.
struct ByteOutput {
  float inverse_scale;
  int32_t zero_point;
  int32_t min;
  int32_t max;
};

struct Bounds {
  float min;
  float max;
};

// How sums become bytes. All give the same result where they apply, and each applies wherever those
// before it do.
enum class Rounding {
  // For bytes that span 0 to 255 from a zero point of 0, as after a ReLU, and sums up to 2^23. The
  // bias includes kRectifiedBias, which makes a sum's bits those of the float 2^23 + sum, or of
  // something less than 2^23 if the sum is negative.
  kRectified,
  kPlain,  // No sum times its multiplier passes the range of int32.
  kSaturated,
};
inline constexpr int32_t kRectifiedBias = 0x4B000000;

// What a product does to its sums while they are in registers, in this order.
struct Epilogue {
  // Float32 results.
  Bounds clamp;
  bool hard_swish;
  Source residual;  // Added, if it has data. Depthwise kernels take none.
  Bounds residual_clamp;

  // Byte results.
  ByteOutput output;
  Rounding rounding = Rounding::kPlain;
};

enum class Arithmetic {
  kFloat,
  kQuantized,
  kDynamicRange,
  // Pairs of int16 into int32, for Winograd and int16, in whole vectors of columns and with no
  // epilogue.
  kShort,
  // The kinds of FastProduct. They stand for kFloat, kFloat and kShort.
  kNarrowed,
  kPairedFloat,
  kPairedShort,
};

// Of each so many steps, a paired product pairs the first two.
inline constexpr int64_t kPairingBlock = 3;
inline constexpr int32_t kOneSegment = 0;

// output[row][column] = the sum over segments and their steps of input times weight.
//
// A step is four bytes of input: one float, two int16, or four bytes that meet four int8 weights.
// Weights lie in panels of `panel_vectors` vectors of columns, as [panel][segment][step][column];
// the last panel may be narrower. kPairedFloat has each panel of four vectors as two of two, whose
// taller tiles load fewer weights. Arrays by column are padded to whole vectors.
struct GemmArgs {
  Arithmetic arithmetic;
  Extent extent;

  Source input;
  const int32_t* row_offsets;  // If set, these replace multiples of the input's pitch.
  const int32_t* segment_offsets = &kOneSegment;
  int64_t segments = 1;
  int64_t steps;  // In each segment.

  const std::byte* weights;
  const std::byte* next_weights;  // If set, these are fetched during the last panel.
  const void* bias;  // int32 for kQuantized, else float. Null means zeros, for kFloat alone.

  // Integer sums start at row_terms[row] * column_terms[column], which cancels zero points. Without
  // column terms it is the row term; without row terms, zero. Paired sums start at the sum of the
  // two terms, which have the sums' type; without column terms, no steps are paired.
  const void* row_terms;
  const void* column_terms;
  const float* column_scales;
  const float* row_scales;  // For float results, but for kFloat.

  Target output;
  Epilogue epilogue;
};

// What a FastProduct knows of its weights. Each array is padded to whole vectors. A float weight
// is its packed value times its column's and its step's scale.
struct WeightTable {
  void* column_terms;
  float* column_scales;
  float* step_scales;
};

// Likewise for its input, in whole fours of rows. Floats are copied, as one segment with a
// vector of room after it.
struct PreparedRows {
  void* terms;
  float* scales;
  Target copies;
  float least_spread;
  bool* is_unsuited;  // For each four rows of floats.
};

// A dynamic-range product with weights of four bits, and a scale for each block of them.
//
// A pair of steps is eight input bytes. A panel is whole, and holds for each block its pairs and
// then its scales, each as `panel_vectors` vectors of columns. The low half of a weight's byte
// meets the pair's first step, and the high half the second.
struct NibbleArgs {
  Extent extent;
  Source input;
  int64_t blocks;
  int64_t pairs;  // In each block.
  const std::byte* weights;
  // The result is (sum + row term * column term) * row scale + bias.
  const float* column_terms;
  const float* bias;
  const float* row_terms;
  const float* row_scales;
  Bounds clamp;
  Target output;
};

// Turns sums that are too long for int32 into quantised int16. The arrays by column are padded to
// whole vectors.
struct WideSums {
  Source parts;  // Each row of the output has `count` rows of int32 here, which add up to its sums.
  int64_t count;
  const double* bias;
  const float* multipliers;
  ByteOutput output;
};

// One image row after another, as `runs` runs of `run_length` outputs. A run is a pixel; or, where
// the horizontal stride is 1, it may be the whole row, so that no lane idles. Each run is cut into
// vectors, and vector v uses pattern v % period of the packed weights.
//
// A float pattern is vectors of: bias, then [tap y][tap x]. A byte pattern has four vectors each
// of: bias, multipliers, then [tap y][quad of taps x][part]. A weight less its zero point is the
// sum of its parts. In those four vectors, vector j holds elements 4j to 4j + 3 of each 16.
struct DepthwiseArgs {
  bool quantized;
  Source input;
  int64_t input_rows;
  int64_t input_length;  // Elements in a row.
  int64_t first_row;     // The input row of the first output row's first tap. May be negative.
  int32_t padding;       // The stored value outside a byte image.

  int64_t taps_y;
  int64_t taps_x;
  int64_t stride_y;
  int64_t dilation_y;
  // These three count elements.
  int64_t tap_step;
  int64_t run_step;
  int64_t pad_before;

  int64_t runs;
  int64_t run_length;
  int64_t period;
  int64_t stretch;  // How many vectors each pattern computes before the next takes its turn.
  const std::byte* weights;
  const int32_t* pattern_offsets;
  // By pattern. Bit i % 8 is set if quad i needs a second part. With none set, there is one part.
  const uint8_t* second_parts;

  Target output;
  int64_t output_rows;
  Epilogue epilogue;
};

// Winograd's F(m x m, 3 x 3), for m of 2 or 4. Transformed data lie as [position][tile][channel],
// with (m + 2)^2 positions, and channels padded to whole vectors.
//
// Bytes use F(4 x 4, 3 x 3) on integers. The input less its zero point, and the weights less
// theirs, are transformed as int16. The result is 576 times the sum, modulo 2^32, and so is exact
// for a sum below kWinogradSumLimit.
inline constexpr int64_t kWinogradSumLimit = int64_t{1} << 25;
struct WinogradArgs {
  bool quantized;
  int32_t zero_point;
  int tile_size;
  Extent pixels;  // Of the output.
  int64_t channels;
  Target transformed;  // Its rows are positions.
};

struct UnaryArgs {
  UnaryKind kind;
  float alpha;
  Bounds clamp;
};

struct BinaryArgs {
  struct Operand {
    Source rows;
    bool repeats;  // Whether one element serves a whole row.
    ByteInput bytes;
  };
  BinaryKind kind;
  bool quantized;
  Operand a;
  Operand b;
  Bounds clamp;
  ByteOutput output;
};

enum class Reduction { kSum, kMax, kMin };

// The most bytes that one reduction may cover: their sum, or a byte and its index, fit int32.
inline constexpr int64_t kLongestByteReduction = (int64_t{1} << 23) - 1;

struct ReduceArgs {
  Reduction reduction;
  bool quantized;
  float multiplier;  // Of sums.
  int32_t input_zero_point;
  Bounds clamp;
  ByteOutput output;
};

// One output row of a pool, from the input rows that its windows cover. A sum is divided by its
// count, with the multiplier input_scale / (output_scale * count).
struct PoolArgs {
  ReduceArgs reduce;
  float input_scale;
  float output_scale;
  Source input;  // Its rows are pixels.
  Extent input_pixels;
  int64_t channels;
  int64_t window_width;
  int64_t stride;
  int64_t pad_before;
  int64_t output_width;
};

// A column of a bilinear resize: offsets of the two pixels that it blends.
struct ColumnBlend {
  int32_t first;
  int32_t second;
  float weight;
};

// Output rows of a bilinear resize that blend the same two rows. Those have four vectors of room
// after their ends.
struct RowBlends {
  const float* first;
  const float* second;
  const float* weights;
  int64_t rows;
  int64_t row_pitch;
  int32_t zero_point;
};

struct Kernels {
  int64_t vector_bytes;
  int64_t panel_vectors;
  // Integer products take this much off each input byte, as some processors multiply signed bytes.
  int32_t input_offset;
  // Multiply-adds in a cycle, roughly, for cost models.
  double float_rate;
  double byte_rate;
  double short_rate;

  void (*gemm)(const GemmArgs& args);
  // sums[row] = factor * the sum of the first `length` bytes of each of the row's segments.
  void (*row_sums)(const GemmArgs& args, int64_t length, int32_t factor, int32_t* sums);
  // Rewrites plain panels of steps by padded columns for a FastProduct, and returns the least
  // spread that a row needs. Or leaves them alone, and returns 0.
  float (*prepare_weights)(Arithmetic arithmetic, std::byte* panels, Extent extent,
                           const WeightTable& table);
  // `firsts` is -1 at each pair's first step, else 0.
  void (*prepare_rows)(const GemmArgs& args, const float* step_scales, const int32_t* firsts,
                       const PreparedRows& prepared);
  void (*depthwise)(const DepthwiseArgs& args);
  void (*nibble_gemm)(const NibbleArgs& args);
  // sums[column] = the sum over the rows of the int16 input times the int32 weight. The weights'
  // rows and the sums are padded to whole vectors.
  void (*wide_depthwise)(Source input, Source weights, Extent extent, int32_t* sums);
  void (*requantize_wide)(const WideSums& sums, Target output, Extent extent);

  // `taps` are nine rows of `bytes`, a multiple of a vector. There is a row of `positions` for
  // each.
  void (*winograd_filter)(const WinogradArgs& args, Source taps, int64_t bytes, Target positions);
  // `image` has rows of dense pixels, padded to cover whole tiles and vectors.
  void (*winograd_input)(const WinogradArgs& args, Source image);
  // The rows of `output` and of the residual are pixels.
  void (*winograd_output)(const WinogradArgs& args, const void* bias, const float* multipliers,
                          const Epilogue& epilogue, Target output);

  // These five may work in place, where the element size is the same.
  void (*unary)(const UnaryArgs& args, Source input, Target output, Extent extent);
  void (*binary)(const BinaryArgs& args, Target output, Extent extent);
  // Without a table, it flips the top bit: from int8 to its uint8 twin, or back.
  void (*lookup)(const uint8_t* table, Source input, Target output, Extent extent);
  void (*quantize)(const ByteOutput& bytes, Source input, Target output, Extent extent);
  void (*dequantize)(const ByteInput& bytes, Source input, Target output, Extent extent);

  void (*softmax)(float beta, Source input, Target output, Extent extent);
  // As QuantizedSoftmax does it, with its table. `scratch` has room for a row.
  void (*softmax_bytes)(const int32_t* exponentials, const ByteOutput& bytes, Source input,
                        Target output, Extent extent, int32_t* scratch);
  void (*layer_norm)(float epsilon, const float* scale, const float* offset, Source input,
                     Target output, Extent extent);
  // Each row's least and greatest value, or zero where that lies further out.
  void (*range)(Source input, Extent extent, Bounds* bounds);

  void (*pool)(const PoolArgs& args, Target output);
  // One result for each column, or for each row.
  void (*reduce_columns)(const ReduceArgs& args, Source input, Extent extent, std::byte* output);
  void (*reduce_rows)(const ReduceArgs& args, Source input, Extent extent, std::byte* output);
  // The index of the first extreme of each column, or of each row.
  void (*locate_in_columns)(const ReduceArgs& args, Source input, Extent extent, int32_t* indices);
  void (*locate_in_rows)(const ReduceArgs& args, Source input, Extent extent, int32_t* indices);

  // The two halves of a bilinear resize; a negative zero point means float32. `blended` has a
  // vector of room after its end.
  void (*blend_columns)(const std::byte* row, const ColumnBlend* columns, Extent pixels_by_channels,
                        int32_t zero_point, float* blended);
  void (*blend_rows)(const RowBlends& blends, Target output, Extent pixels_by_channels);

  // The columns are bytes. `row_offsets`, if set, replace multiples of the input's pitch.
  void (*copy)(Source input, const int32_t* row_offsets, Target output, Extent extent);
  // Of bytes or of 32-bit words. The extent is the input's.
  void (*transpose)(int64_t element_bytes, Source input, Target output, Extent extent);
};

}  // namespace nnferry::cpu
