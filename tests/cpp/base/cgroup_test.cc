#include "base/cgroup.h"

#include <gtest/gtest.h>

#include "temporary_folder.h"

namespace nnferry {
namespace {

class Cgroup : public testing::Test {
 protected:
  void UseV2(const std::string& group) {
    root_.Write("proc/self/mountinfo",
                "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
                "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
    root_.Write("proc/self/cgroup", "0::" + group + "\n");
  }

  void UseV1(const std::string& mounted_group, const std::string& group) {
    root_.Write("proc/self/mountinfo",
                "39 36 0:35 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n37 36 0:33 " +
                    mounted_group + " /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
    root_.Write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:" + group + "\n0::/\n");
  }

  void SetV2(const std::string& group, const std::string& text) {
    root_.Write("sys/fs/cgroup" + group + "/cpu.max", text);
  }

  void SetV1(const std::string& folder, const std::string& quota) {
    root_.Write("sys/fs/cgroup" + folder + "/cpu.cfs_quota_us", quota);
    root_.Write("sys/fs/cgroup" + folder + "/cpu.cfs_period_us", "100000\n");
  }

  std::optional<int> Limit() const { return CgroupProcessorLimit(root_.path()); }

 private:
  test::TemporaryFolder root_;
};

TEST_F(Cgroup, WithoutProcThereIsNoLimit) { EXPECT_EQ(Limit(), std::nullopt); }

TEST_F(Cgroup, RoundsDownButNotToZero) {
  UseV2("/");
  SetV2("", "250000 100000\n");
  EXPECT_EQ(Limit(), 2);
  SetV2("", "1000 100000\n");
  EXPECT_EQ(Limit(), 1);
}

TEST_F(Cgroup, OnlyTwoPositiveNumbersAreAQuota) {
  UseV2("/job");
  for (const char* text : {"max 100000\n", "", "5", "5 0", "-1 100000", "a b"}) {
    SetV2("/job", text);
    EXPECT_EQ(Limit(), std::nullopt) << text;
  }
}

TEST_F(Cgroup, TheTightestAncestorWins) {
  UseV2("/pods/pod:1/job");
  SetV2("/pods", "800000 100000\n");
  SetV2("/pods/pod:1", "150000 50000\n");
  SetV2("/pods/pod:1/job", "600000 100000\n");
  SetV2("/pods/sibling", "100000 100000\n");
  EXPECT_EQ(Limit(), 3);
}

TEST_F(Cgroup, ReadsVersion1FromTheCpuControllerAlone) {
  UseV1("/", "/batch/job");
  SetV1("/cpuset", "100000\n");
  SetV1("/cpu/other", "100000\n");
  SetV1("/cpu/batch/job", "-1\n");
  EXPECT_EQ(Limit(), std::nullopt);
  SetV1("/cpu/batch", "400000\n");
  EXPECT_EQ(Limit(), 4);
}

TEST_F(Cgroup, AContainerMountsItsOwnGroupAtTheTop) {
  UseV1("/docker/abc", "/docker/abc");
  SetV1("/cpu", "200000\n");
  EXPECT_EQ(Limit(), 2);
  UseV1("/docker/abc", "/docker/abcdef");
  EXPECT_EQ(Limit(), std::nullopt);
}

}  // namespace
}  // namespace nnferry
