#pragma once

#include <gtest/gtest.h>

#include <span>
#include <string>

#include "base/function_ref.h"
#include "devices/case.h"
#include "ops/interpret.h"
#include "runtime/device.h"

// The tests of this folder serve every tuned device. A device's test program links them, and
// defines the two functions at the end.
namespace nnferry::test {

// It returns the outputs of its case.
using CaseBuilder = FunctionRef<std::vector<TensorId>(Case&)>;

struct Problem {
  uint32_t seed;
  Graph graph;  // Specialised.
  std::vector<Value> inputs;
  std::vector<Value> expected;  // By the plain evaluation.
  double tolerance;
  std::string description;
};

Result<Problem> MakeProblem(uint32_t seed, CaseBuilder build);

// Runs the problem with its inputs and outputs against guard pages, which follow them or else
// precede them. Integers must equal the reference's, and floats be within the tolerance.
testing::AssertionResult Solves(Runner& runner, const Problem& problem, bool guard_ends = true,
                                Profile* profile = nullptr);

// Builds `count` seeded cases, and has the device solve them.
void ExpectMatchesReference(int count, CaseBuilder build);

// How many of a test's cases the device takes.
int SampleSize(int count);
// Compiles each problem in each of the device's configurations, and expects Solves.
void ExpectDeviceSolves(std::span<const Problem> problems);

}  // namespace nnferry::test
