#include "base/mapped_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "temporary_folder.h"

namespace nnferry {
namespace {

std::string Refusal(const std::string& path) {
  const Result<Buffer> mapped = MapFile(path);
  return !mapped && mapped.error().code == ErrorCode::kIo ? mapped.error().message : "no I/O error";
}

TEST(MapFile, SlicesOutliveTheBufferAndTheFile) {
  Buffer slice;
  {
    const test::TemporaryFolder folder;
    slice = MapFile(folder.Write("file", "abcdef")).value().Slice(2, 3);
  }
  EXPECT_EQ(std::string_view(slice.as<char>().data(), slice.size()), "cde");
}

TEST(MapFile, AnEmptyFileIsPresentAndEmpty) {
  const test::TemporaryFolder folder;
  const Buffer mapped = MapFile(folder.Write("file", "")).value();
  EXPECT_TRUE(mapped);
  EXPECT_EQ(mapped.size(), 0);
}

TEST(MapFile, NamesThePathAndTheCause) {
  const test::TemporaryFolder folder;
  const std::string missing = folder.path() + "/missing";
  const std::string pipe = folder.path() + "/pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_EQ(Refusal(missing), "cannot read " + missing + ": No such file or directory");
  EXPECT_EQ(Refusal(folder.path()), "cannot read " + folder.path() + ": Is a directory");
  EXPECT_EQ(Refusal(pipe), "cannot read " + pipe + ": it is a pipe or a device, not a file");
}

TEST(MapFile, SaysWhenPermissionIsDenied) {
  if (geteuid() == 0) GTEST_SKIP() << "root can read any file";
  const test::TemporaryFolder folder;
  const std::string path = folder.Write("file", "abc");
  ASSERT_EQ(chmod(path.c_str(), 0), 0);
  EXPECT_EQ(Refusal(path), "cannot read " + path + ": Permission denied");
}

}  // namespace
}  // namespace nnferry
