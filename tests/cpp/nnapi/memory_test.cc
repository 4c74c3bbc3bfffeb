#include <android/sharedmem.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/temporary_folder.h"
#include "nnapi/fixture.h"

namespace nnferry::test {
namespace {

class MemoryTest : public NnapiTest {
 protected:
  static int Share(const Vector& values, Memory& memory, int protection = PROT_READ | PROT_WRITE) {
    const int file = ASharedMemory_create(nullptr, kBytes);
    EXPECT_EQ(write(file, values.data(), kBytes), kBytes);
    EXPECT_EQ(ANeuralNetworksMemory_createFromFd(kBytes, protection, file, 0, memory.Reset()), kOk);
    return file;
  }

  void Allocate(Memory& memory, bool as_input, bool as_output) {
    Description description;
    ASSERT_EQ(ANeuralNetworksMemoryDesc_create(description.Reset()), kOk);
    EXPECT_EQ(ANeuralNetworksMemoryDesc_finish(description), kBadData);
    EXPECT_EQ(ANeuralNetworksMemoryDesc_addInputRole(description, compilation, 0, as_input ? 1 : 0),
              as_input ? kOk : kBadData);
    EXPECT_EQ(
        ANeuralNetworksMemoryDesc_addOutputRole(description, compilation, as_output ? 0 : 1, 1),
        as_output ? kOk : kBadData);
    EXPECT_EQ(ANeuralNetworksMemory_createFromDesc(description, memory.Reset()), kBadState);
    ASSERT_EQ(ANeuralNetworksMemoryDesc_finish(description), kOk);
    ASSERT_EQ(ANeuralNetworksMemory_createFromDesc(description, memory.Reset()), kOk);
  }

  int RunOn(const Memory& input, const Memory& output) {
    const ANeuralNetworksOperandType type = VectorType();
    ANeuralNetworksExecution_create(compilation, execution.Reset());
    if (ANeuralNetworksExecution_setInputFromMemory(execution, 0, &type, input, 0, 0) != kOk)
      return kBadData;
    if (ANeuralNetworksExecution_setOutputFromMemory(execution, 0, nullptr, output, 0, 0) != kOk)
      return kBadData;
    return ANeuralNetworksExecution_compute(execution);
  }

  TemporaryFolder folder;
};

TEST_F(MemoryTest, WeightsMayLieAtAnyOffsetOfAReadOnlyFileOrOfSharedMemory) {
  for (const size_t offset : {0, 1, 4090, 8197}) {
    std::string archive(offset, 'a');
    archive.append(reinterpret_cast<const char*>(x.data()), kBytes);
    const std::string path = folder.Write("archive", archive);
    const int shared = ASharedMemory_create("archive", archive.size());
    ASSERT_EQ(write(shared, archive.data(), archive.size()), archive.size());

    for (const int file : {open(path.c_str(), O_RDONLY), shared}) {
      Memory memory;
      EXPECT_EQ(
          ANeuralNetworksMemory_createFromFd(kBytes + 1, PROT_READ, file, offset, memory.Reset()),
          kBadData);
      ASSERT_EQ(ANeuralNetworksMemory_createFromFd(kBytes, PROT_READ, file, offset, memory.Reset()),
                kOk);
      close(file);
      AddOperands();
      EXPECT_EQ(ANeuralNetworksModel_setOperandValueFromMemory(model, kBias, memory, 1, kBytes),
                kBadData);
      EXPECT_EQ(
          ANeuralNetworksModel_setOperandValueFromMemory(model, kBias, memory, SIZE_MAX, kBytes),
          kBadData);
      ASSERT_EQ(ANeuralNetworksModel_setOperandValueFromMemory(model, kBias, memory, 0, kBytes),
                kOk);
      memory.Reset();
      Describe();
      Compile();
      CreateExecution();
      ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
      EXPECT_EQ(sum, Ramp(2, 2)) << offset;
    }
  }
}

TEST_F(MemoryTest, WhatCannotBeMappedOrWrittenIsRefused) {
  Compile();
  Memory memory;
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_EQ(ANeuralNetworksMemory_createFromFd(8, PROT_READ, ends[0], 0, memory.Reset()),
            ANEURALNETWORKS_UNMAPPABLE);
  for (const int end : ends) close(end);
  EXPECT_EQ(ANeuralNetworksMemory_createFromFd(8, PROT_READ, -1, 0, memory.Reset()), kBadData);
  EXPECT_EQ(ANeuralNetworksMemory_createFromAHardwareBuffer(
                reinterpret_cast<AHardwareBuffer*>(ends), memory.Reset()),
            ANEURALNETWORKS_UNMAPPABLE);

  Memory writable;
  close(Share(x, writable));
  close(Share(x, memory, PROT_READ));
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  EXPECT_EQ(ANeuralNetworksExecution_setOutputFromMemory(execution, 0, nullptr, memory, 0, kBytes),
            kBadData);
  EXPECT_EQ(ANeuralNetworksMemory_copy(writable, memory), kBadData);
  EXPECT_EQ(ANeuralNetworksMemory_copy(memory, writable), kOk);
}

TEST_F(MemoryTest, SharedMemoryKnowsItsSizeAndCanBeMadeReadOnly) {
  EXPECT_EQ(ASharedMemory_create("empty", 0), -1);
  const int file = ASharedMemory_create("some", 100);
  EXPECT_EQ(ASharedMemory_getSize(file), 100);
  EXPECT_EQ(ASharedMemory_getSize(-1), 0);
  EXPECT_EQ(ASharedMemory_setProt(file, PROT_READ | PROT_WRITE), 0);
  EXPECT_EQ(ASharedMemory_setProt(file, PROT_READ), 0);
  EXPECT_EQ(mmap(nullptr, 100, PROT_WRITE, MAP_SHARED, file, 0), MAP_FAILED);
  EXPECT_EQ(ASharedMemory_setProt(file, PROT_READ | PROT_WRITE), -1);
  close(file);
}

TEST_F(MemoryTest, DescribedMemoryCarriesAValueOfUnknownSizeBetweenExecutions) {
  Describe(kUnknown);
  Compile();
  Memory first;
  Memory second;
  Memory shared;
  Memory only_output;
  Allocate(first, true, true);
  Allocate(second, true, true);
  Allocate(only_output, false, true);
  EXPECT_EQ(ANeuralNetworksMemory_copy(first, second), kBadData);
  EXPECT_EQ(RunOn(first, second), ANEURALNETWORKS_OP_FAILED);

  const ANeuralNetworksOperandType type = VectorType();
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(execution, 0, &type, x.data(), kBytes), kOk);
  EXPECT_EQ(ANeuralNetworksExecution_setOutputFromMemory(execution, 0, nullptr, first, 0, kBytes),
            kBadData);
  ASSERT_EQ(ANeuralNetworksExecution_setOutputFromMemory(execution, 0, nullptr, first, 0, 0), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
  ASSERT_EQ(ANeuralNetworksMemory_copy(first, second), kOk);
  ASSERT_EQ(RunOn(second, only_output), kOk);
  EXPECT_EQ(RunOn(only_output, first), kBadData);

  const int file = Share({}, shared);
  ASSERT_EQ(ANeuralNetworksMemory_copy(only_output, shared), kOk);
  ASSERT_EQ(pread(file, sum.data(), kBytes, 0), kBytes);
  EXPECT_EQ(sum, Ramp(201, 3));
  close(file);
}

TEST_F(MemoryTest, ACacheFolderGivesTheSameAnswers) {
  const std::array<uint8_t, ANEURALNETWORKS_BYTE_SIZE_OF_CACHE_TOKEN> token{1};
  for (const Vector& values : {bias, x}) {
    AddOperands();
    ASSERT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, values.data(), kBytes), kOk);
    Describe();
    ASSERT_EQ(ANeuralNetworksCompilation_create(model, compilation.Reset()), kOk);
    ASSERT_EQ(
        ANeuralNetworksCompilation_setCaching(compilation, folder.path().c_str(), token.data()),
        kOk);
    ASSERT_EQ(ANeuralNetworksCompilation_finish(compilation), kOk);
    CreateExecution();
    ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
    EXPECT_EQ(sum, Ramp(1 + values[0], 2));
  }
}

}  // namespace
}  // namespace nnferry::test
