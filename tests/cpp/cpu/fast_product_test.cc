// Paired and narrowed products, held to each result's own terms rather than to a tensor's range.
#include <cmath>
#include <limits>
#include <random>

#include "base/float_mode.h"
#include "devices/cpu/compile.h"
#include "devices/cpu/isa.h"
#include "devices/suite.h"
#include "ops/binary.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "passes/specialise.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

// The rounding of float16, and many times that of float32.
constexpr double kNarrowedError = 5 * 0x1p-10;
constexpr double kPairedError = 1e-5;

// x times the transpose of w, with normal noise in both and x rectified, as activations are.
struct Matrices {
  explicit Matrices(uint32_t seed) : c(seed), x(rows * depth), w(columns * depth) {
    std::normal_distribution<float> normal;
    for (float& value : x) value = std::max(normal(c.random()), 0.0F);
    for (float& value : w) value = normal(c.random());
  }

  template <typename Body>
  void ForEach(std::vector<float>& matrix, const Body& body) const {
    for (int64_t i = 0; i < std::ssize(matrix); ++i) body(i / depth, i % depth, matrix[i]);
  }

  Case c;
  int64_t rows = c.Between(24, 45);
  int64_t depth = c.Between(200, 260);
  int64_t columns = c.Between(130, 200);
  std::vector<float> x;
  std::vector<float> w;
};

struct Product {
  std::vector<float> values;
  std::string kernel;
};

Product Multiply(const Matrices& m, const cpu::Machine& machine) {
  GraphBuilder builder;
  const TensorId x = builder.Input(kFloat32, {m.rows, m.depth});
  const TensorId w =
      builder.graph().AddConstant(kFloat32, {m.columns, m.depth}, Buffer::CopyOf(m.w));
  Graph graph = builder.Finish({builder.Add(MatMul(false, true), {x, w, kNoTensor})});
  EXPECT_TRUE(Specialise(graph, Shapes{Shape{m.rows, m.depth}}));
  const KernelFloatMode float_mode;
  WeightCache weights;
  const std::unique_ptr<Program> program = cpu::Compile(machine, graph, weights);
  std::vector<float> values(m.rows * m.columns);
  const void* const inputs[] = {m.x.data()};
  void* const outputs[] = {values.data()};
  Profile profile;
  EXPECT_TRUE(program->NewRunner().value()->Run(inputs, outputs, &profile));
  return {values, profile.at(0).kernel};
}

// Each finite result is within `error` of the Euclidean length of its own terms.
void ExpectAccurate(const Matrices& m, const Product& product, double error) {
  for (int64_t i = 0; i < m.rows * m.columns; ++i) {
    double sum = 0;
    double squares = 0;
    for (int64_t k = 0; k < m.depth; ++k) {
      const double term =
          double{m.x[i / m.columns * m.depth + k]} * m.w[i % m.columns * m.depth + k];
      sum += term;
      squares += term * term;
    }
    const float value = product.values[i];
    if (std::isfinite(sum)) {
      ASSERT_NEAR(value, sum, error * std::sqrt(squares)) << "result " << i;
    } else if (std::isnan(sum)) {
      ASSERT_TRUE(std::isnan(value)) << "result " << i;
    } else {
      ASSERT_EQ(value, sum) << "result " << i;
    }
  }
}

bool Narrows(const cpu::Kernels& kernels) { return kernels.short_rate > kernels.float_rate; }

enum class Kinds { kBoth, kEither, kNeither };

void ExpectAccurateAfter(Kinds kinds, FunctionRef<void(Matrices&)> change) {
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    Matrices m(seed);
    change(m);
    for (const cpu::Isa& isa : cpu::AllIsas()) {
      if (isa.kernels == nullptr) continue;
      SCOPED_TRACE(fmt::format("{}, seed {}", isa.name, seed));
      const Product paired = Multiply(
          m,
          {.kernels = *isa.kernels, .threads = 1, .l2_bytes = 64 << 10, .has_spare_adders = true});
      if (kinds != Kinds::kEither) {
        EXPECT_EQ(paired.kernel, kinds == Kinds::kBoth ? "paired product" : "product");
      }
      ExpectAccurate(m, paired, kPairedError);

      const Product narrowed = Multiply(m, {.kernels = *isa.kernels,
                                            .threads = 2,
                                            .l2_bytes = 64 << 10,
                                            .cycles_per_thread = 1,
                                            .allow_fp16 = true});
      const bool narrows = kinds != Kinds::kNeither && Narrows(*isa.kernels);
      if (kinds != Kinds::kEither) {
        EXPECT_EQ(narrowed.kernel, narrows ? "narrowed product" : "product");
      }
      ExpectAccurate(m, narrowed, narrows ? kNarrowedError : kPairedError);
    }
  }
}

std::vector<float> PowersOfTwo(Case& c, int64_t count, int widest) {
  std::vector<float> powers(count);
  for (float& power : powers) power = std::exp2(static_cast<float>(c.Between(-widest, widest)));
  return powers;
}

TEST(FastProduct, OrdinaryValues) {
  ExpectAccurateAfter(Kinds::kBoth, [](Matrices& /*m*/) {});
}

TEST(FastProduct, RowsColumnsAndFeaturesOfAnySize) {
  ExpectAccurateAfter(Kinds::kBoth, [](Matrices& m) {
    const std::vector<float> rows = PowersOfTwo(m.c, m.rows, 12);
    const std::vector<float> columns = PowersOfTwo(m.c, m.columns, 20);
    const std::vector<float> features = PowersOfTwo(m.c, m.depth, 16);
    m.ForEach(m.x, [&](int64_t row, int64_t k, float& x) { x *= rows[row] * features[k]; });
    m.ForEach(m.w,
              [&](int64_t column, int64_t k, float& w) { w *= columns[column] / features[k]; });
  });
}

TEST(FastProduct, DeadRowsColumnsAndFeatures) {
  ExpectAccurateAfter(Kinds::kBoth, [](Matrices& m) {
    m.ForEach(m.x, [](int64_t row, int64_t k, float& x) {
      x *= row == 3 ? 0 : k % 7 == 0 ? 1e20F : 1;
    });
    m.ForEach(m.w, [](int64_t column, int64_t k, float& w) {
      w *= column % 5 == 0 || k % 7 == 0 ? 0 : 1;
    });
  });
}

TEST(FastProduct, NanAndInfinityStayInTheirRows) {
  ExpectAccurateAfter(Kinds::kBoth, [](Matrices& m) {
    m.x[2 * m.depth + m.c.Between(0, 5)] = std::numeric_limits<float>::quiet_NaN();
    m.x[m.rows * m.depth - m.c.Between(1, 5)] = std::numeric_limits<float>::infinity();
  });
}

TEST(FastProduct, RowsAtTheEndsOfTheRange) {
  ExpectAccurateAfter(Kinds::kBoth, [](Matrices& m) {
    m.ForEach(m.x, [](int64_t row, int64_t /*k*/, float& x) {
      x *= row == 1 ? 1e36F : row == 9 ? 1e-25F : 1;
    });
  });
}

// The columns that make little or nothing of some huge features must not get their rounding errors.
TEST(FastProduct, HugeFeaturesThatSomeColumnsIgnore) {
  for (const int64_t features : {1, 2, 6}) {
    for (const float share : {0.0F, 1e-9F, 1e-4F}) {
      for (const int64_t period : {2, 10}) {
        SCOPED_TRACE(
            fmt::format("{} features, times {} in one column of {}", features, share, period));
        ExpectAccurateAfter(Kinds::kEither, [&](Matrices& m) {
          m.ForEach(m.x, [&](int64_t row, int64_t k, float& x) {
            x = k < features && row % 21 == 0 ? 1.7e9F : x;
          });
          m.ForEach(m.w, [&](int64_t column, int64_t k, float& w) {
            w *= k < features && column % period == 0 ? share : 1;
          });
        });
      }
    }
  }
}

TEST(FastProduct, SparseRowsMeetPrunedWeights) {
  ExpectAccurateAfter(Kinds::kEither, [](Matrices& m) {
    m.ForEach(m.x,
              [](int64_t row, int64_t k, float& x) { x = k >= row && k <= row + row / 2 ? 1 : 0; });
    m.ForEach(m.w, [&](int64_t /*column*/, int64_t /*k*/, float& w) {
      w = m.c.Chance(0.03) ? 0 : std::abs(w);
    });
  });
}

TEST(FastProduct, LeavesSomeWeightsAlone) {
  const auto change_weights = [](auto change) {
    ExpectAccurateAfter(Kinds::kNeither, [&](Matrices& m) {
      m.ForEach(m.w, [&](int64_t column, int64_t k, float& w) { w = change(column, k, w); });
    });
  };
  change_weights(
      [](int64_t column, int64_t k, float w) { return column == 7 && k < 2 ? 400.5F : w; });
  change_weights([](int64_t column, int64_t k, float w) { return (column + k) % 3 == 0 ? 0 : w; });
  change_weights([](int64_t /*column*/, int64_t /*k*/, float w) { return std::round(w * 1000); });
  change_weights(
      [](int64_t column, int64_t /*k*/, float w) { return column == 7 ? w * 1e-30F : w; });
  change_weights(
      [](int64_t column, int64_t k, float w) { return column == 7 && k == 9 ? INFINITY : w; });
}

Ids AnyWindowAndEpilogue(Case& c) {
  const Shape filter{c.OneOf({96, 112, 129, 160}), c.Between(1, 2), c.Between(1, 3),
                     c.Between(70, 100)};
  const TensorId image =
      c.Input(kFloat32, {c.Between(1, 2), c.Between(9, 13), c.Between(9, 13), filter[3]});
  const auto [weights, bias, output] = c.Weights(image, filter);
  const Window window{c.AnyAxis(filter[1], 2, 2), c.AnyAxis(filter[2], 1, 2)};
  const TensorId plain = c.Add(Conv(window), {image, weights, bias}, output);
  const TensorId clamped = c.Add(Conv(window, c.AnyClamp()), {image, weights, bias}, output);
  return {plain, c.Add(Binary(Binary::Kind::kAdd), {clamped, plain})};
}

// The suite pairs the products of every second seed.
TEST(FastProduct, PairedWithAnyWindowAndEpilogue) {
  ExpectMatchesReference(16, [](Case& c) { return AnyWindowAndEpilogue(c); });
}

TEST(FastProduct, NarrowedWithAnyWindowAndEpilogue) {
  const KernelFloatMode float_mode;
  for (uint32_t seed = 1; seed <= 8; ++seed) {
    Problem problem = MakeProblem(seed, [](Case& c) { return AnyWindowAndEpilogue(c); }).value();
    problem.tolerance = kNarrowedError / 10;
    for (const cpu::Isa& isa : cpu::AllIsas()) {
      if (isa.kernels == nullptr || !Narrows(*isa.kernels)) continue;
      WeightCache weights;
      const cpu::Machine machine{.kernels = *isa.kernels,
                                 .threads = 1 + static_cast<int>(seed % 3),
                                 .l2_bytes = 96 << 10,
                                 .cycles_per_thread = 1,
                                 .allow_fp16 = true};
      const std::unique_ptr<Program> program = cpu::Compile(machine, problem.graph, weights);
      Profile profile;
      EXPECT_TRUE(Solves(*program->NewRunner().value(), problem, true, &profile))
          << isa.name << ", " << problem.description;
      EXPECT_NE(profile.at(0).kernel.find("narrowed"), std::string::npos)
          << isa.name << ", " << problem.description;
    }
  }
}

// Bytes of 0 and 255 against weights of -255 or 255 bring transformed sums closest to overflowing.
TEST(FastProduct, IntegerWinogradAtItsExtremes) {
  ExpectMatchesReference(8, [](Case& c) -> Ids {
    const Shape filter{96, 3, 3, c.Between(53, 56)};
    const int32_t zero_point = c.OneOf({0, 255});
    const TensorId weights = c.Constant(Uint8(1, zero_point), filter,
                                        std::vector(filter.elements(), 255.0 - zero_point));
    const Shape shape{1, 26, 26, filter[3]};
    // The inputs' own noise becomes one of the two extremes, which all of a pixel's channels share.
    const TensorType bytes = Uint8(1, c.OneOf({0, 255}));
    const TensorId noise = c.Input(Uint8(1e3F, 128), {1, 26, 26, 1});
    const TensorId zeros = c.Constant(Uint8(1, 0), shape, std::vector(shape.elements(), 0.0));
    const TensorId image = c.Add(Binary(Binary::Kind::kAdd), {zeros, noise}, bytes);
    return {c.Add(Conv({}), {image, weights, kNoTensor}, Uint8(3e5F, 128))};
  });
}

}  // namespace
}  // namespace nnferry::test
