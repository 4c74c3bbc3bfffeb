#include "runtime/weight_cache.h"

#include <gtest/gtest.h>

namespace nnferry::test {
namespace {

TEST(WeightCache, MakesEachLayoutOnceForAsLongAsItsSourceLives) {
  const std::byte bytes[4] = {};
  WeightCache cache;
  int made = 0;
  const auto get = [&](const Buffer& source, const char* layout) {
    cache.Get(source, layout, [&] { return Buffer(Storage(++made)); });
    return made;
  };
  Buffer source = Buffer::Borrow(bytes);
  EXPECT_EQ(get(source, "a"), 1);
  EXPECT_EQ(get(source, "b"), 2);
  cache.Prune();
  EXPECT_EQ(get(source, "a"), 2);
  // Another constant at the same address.
  source = Buffer::Borrow(bytes);
  EXPECT_EQ(get(source, "a"), 3);
}

}  // namespace

}  // namespace nnferry::test
