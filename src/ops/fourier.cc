#include "ops/fourier.h"

#include <bit>

#include <kissfft/kissfft.hh>

#include "ops/composite.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

using Complex = std::complex<float>;

// For fixed lengths, so that their twiddle factors are worked out once. A plan for a power of two
// has no working memory of its own, and so threads can share it.
class Fourier final : public Op {
 public:
  Fourier(int64_t height, int64_t width)
      : height_(height),
        width_(width),
        rows_(std::max<int64_t>(width / 2, 1), false),
        columns_(height, false) {}

  std::string_view name() const override { return "Fourier"; }

  Status Check(Types inputs, Types outputs) const override {
    return CheckPlainTypes(inputs, {DataType::kFloat32}, outputs, {DataType::kComplex64});
  }

  Result<Shapes> InferShapes(Inputs inputs) const override {
    const Shape& shape = inputs[0].shape;
    NNF_TRY(CheckRank("the input", shape, 2, kMaxRank));
    return Shapes{NNF_TRY(Join({Part(shape, 0, shape.rank() - 2), {height_, bins()}}))};
  }

  size_t ScratchBytes(Inputs /*inputs*/) const override {
    return std::max(height_, bins()) * sizeof(Complex);
  }

  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override {
    const Shape& shape = inputs[0].shape;
    const int64_t rows = shape[shape.rank() - 2];
    const int64_t length = shape.back();
    for (int64_t plane = 0; plane < shape.Product(0, shape.rank() - 2); ++plane) {
      Complex* spectrum = outputs[0].as<Complex>() + plane * height_ * bins();
      for (int64_t row = 0; row < height_; ++row) {
        const std::span<const float> samples =
            row < rows ? std::span(inputs[0].as<float>() + (plane * rows + row) * length, length)
                       : std::span<const float>();
        TransformRow(samples, reinterpret_cast<float*>(scratch.data()), spectrum + row * bins());
      }
      if (height_ > 1) TransformColumns(spectrum, reinterpret_cast<Complex*>(scratch.data()));
    }
    return {};
  }

 private:
  int64_t bins() const { return width_ / 2 + 1; }

  void TransformRow(std::span<const float> samples, float* padded, Complex* spectrum) const {
    const int64_t count = std::min<int64_t>(std::ssize(samples), width_);
    std::fill(std::copy_n(samples.begin(), count, padded), padded + width_, 0);
    if (width_ == 1) {
      spectrum[0] = padded[0];
      return;
    }
    // It leaves the highest bin, which is real, in the lowest one's imaginary part.
    rows_.transform_real(padded, spectrum);
    spectrum[width_ / 2] = spectrum[0].imag();
    spectrum[0].imag(0);
  }

  void TransformColumns(Complex* spectrum, Complex* column) const {
    for (int64_t bin = 0; bin < bins(); ++bin) {
      columns_.transform(spectrum + bin, column, 0, 1, bins());
      for (int64_t row = 0; row < height_; ++row) spectrum[row * bins() + bin] = column[row];
    }
  }

  int64_t height_;
  int64_t width_;
  kissfft<float> rows_;
  kissfft<float> columns_;
};

Result<TensorId> Expand(Emitter& e) {
  const Shape lengths = NNF_TRY(e.Indices("the list of lengths", e.inputs[1], 2));
  for (const int64_t length : lengths) {
    if (length < 1 || length > kMaxFourierLength || !std::has_single_bit<uint64_t>(length)) {
      return Unsupported("the length {} is not a power of two up to {}", length, kMaxFourierLength);
    }
  }
  return e.Apply(Fourier(lengths[0], lengths[1]), {e.inputs[0]}, {DataType::kComplex64});
}

}  // namespace

TensorId RealFourier(const Emitter& e, TensorId values, TensorId lengths) {
  return Defer(e, {values, lengths}, {DataType::kComplex64}, Expand, {1});
}

}  // namespace nnferry
