#include "runtime/device_choice.h"

#include "runtime/vendor_library.h"
#include "split/fake_device.h"

namespace nnferry::test {
namespace {

using enum DeviceInfo::Type;
using Kind = DeviceFamily::Kind;
using Settings = std::vector<std::pair<const char*, const char*>>;

std::string opened;

std::shared_ptr<const Device> Fake(const char* name, DeviceInfo::Type type, bool only_when_named) {
  auto device = std::make_shared<FakeDevice>(name, type);
  device->details.only_when_named = only_when_named;
  return device;
}

constexpr DeviceFamily kFamilies[] = {
    {"host", Kind::kHost,
     [](const Options&) -> Result<Devices> {
       return Devices{Cpu(), MakeReferenceDevice()};
     }},
    {"vulkan", Kind::kDriver,
     [](const Options&) -> Result<Devices> {
       opened += "vulkan ";
       return Devices{Fake("vulkan:0", kGpu, false), Fake("vulkan:1", kGpu, true)};
     }},
    {"nnapi", Kind::kVendor,
     [](const Options& options) -> Result<Devices> {
       opened += "nnapi ";
       return Devices{Fake("nnapi:npu", kAccelerator, false), Fake("nnapi:gpu", kGpu, false),
                      Fake("nnapi:nnapi-reference", kCpu, options.disable_nnapi_cpu)};
     }},
};

std::string NamesOf(const Devices& devices) {
  std::string names;
  for (const auto& device : devices) names += device->info().name + ' ';
  return names;
}

// The named devices, the candidates and the fallback, or the error.
std::string Chosen(const Settings& settings) {
  opened.clear();
  Options options;
  for (const auto& [name, value] : settings) EXPECT_TRUE(SetOption(options, name, value));
  const Result<DeviceChoice> choice = Choose(kFamilies, options);
  if (!choice) return choice.error().message;
  return fmt::format("{}| {}| {}", NamesOf(choice->named), NamesOf(choice->candidates),
                     choice->fallback ? "cpu" : "none");
}

TEST(DeviceChoice, OpensOnlyWhatIsAskedFor) {
  EXPECT_EQ(Chosen({}), "| cpu | cpu");
  EXPECT_EQ(opened, "");
  EXPECT_EQ(Chosen({{"device", "reference"}}), "reference | cpu | cpu");
  EXPECT_EQ(opened, "");
  EXPECT_EQ(Chosen({{"device", "auto"}}), "| cpu vulkan:0 | cpu");
  EXPECT_EQ(opened, "vulkan ");
  EXPECT_EQ(Chosen({{"use_nnapi", "true"}}), "| cpu nnapi:npu nnapi:gpu | cpu");
  EXPECT_EQ(opened, "nnapi ");
}

TEST(DeviceChoice, NamesKeepTheirOrderAndAFamilyLeavesOutItsSlowDevices) {
  EXPECT_EQ(Chosen({{"device", "nnapi:gpu,vulkan:1,nnapi:gpu"}}), "nnapi:gpu vulkan:1 | cpu | cpu");
  EXPECT_EQ(Chosen({{"device", "vulkan"}}), "vulkan:0 | cpu | cpu");
  EXPECT_EQ(Chosen({{"device", "nnapi,cpu"}, {"nnapi_accelerator_name", "gpu"}}),
            "nnapi:gpu cpu | cpu | cpu");
}

TEST(DeviceChoice, AcceleratorsOnlyLetsNoGpuThrough) {
  EXPECT_EQ(Chosen({{"use_nnapi", "1"}, {"device_type", "accelerator"}}), "nnapi:npu | cpu | cpu");
  EXPECT_EQ(
      Chosen({{"use_nnapi", "1"}, {"disable_nnapi_cpu", "0"}, {"device_type", "accelerator,gpu"}}),
      "nnapi:npu vulkan:0 nnapi:gpu | cpu | cpu");
}

TEST(DeviceChoice, ANamedAcceleratorOverridesDisableNnapiCpu) {
  EXPECT_EQ(Chosen({{"nnapi_accelerator_name", "nnapi-reference"}}),
            "nnapi:nnapi-reference | cpu | cpu");
  EXPECT_EQ(Chosen({{"use_nnapi", "1"}, {"disable_nnapi_cpu", "false"}}),
            "| cpu nnapi:npu nnapi:gpu nnapi:nnapi-reference | cpu");
}

TEST(DeviceChoice, FullDelegationLeavesOutTheCpuWhenAnotherIsWanted) {
  const std::pair full("require_full_delegation", "true");
  EXPECT_EQ(Chosen({full}), "| cpu | none");
  EXPECT_EQ(Chosen({full, {"device", "vulkan:0"}}), "vulkan:0 | | none");
  EXPECT_EQ(Chosen({full, {"use_nnapi", "true"}}), "| nnapi:npu nnapi:gpu | none");
}

TEST(DeviceChoice, WhatIsMissingIsAnErrorThatListsTheDevices) {
  const std::string list = "; the devices are cpu, reference, vulkan:0, vulkan:1";
  EXPECT_EQ(Chosen({{"device", "cpu,tpu"}}), "unknown device 'tpu'" + list);
  EXPECT_EQ(Chosen({{"device_type", "accelerator"}}), "no device is of type accelerator" + list);
  EXPECT_THAT(Chosen({{"nnapi_accelerator_name", "dsp"}}),
              testing::HasSubstr("'nnapi:dsp'" + list + ", nnapi:npu"));
  EXPECT_THAT(Chosen({{"device_type", "dsp"}}), testing::HasSubstr("device_type: 'dsp'"));
}

TEST(OptionsFromEnvironment, AreCheckedAndDoNotChooseDevicesInsideAVendorCall) {
  setenv("NNFERRY_OPTIONS", "device=a,b;;num_threads=3;cache_dir=x=y;use_nnapi=true", 1);
  const Options options = OptionsFromEnvironment().value();
  EXPECT_EQ(std::tie(options.device, options.num_threads, options.cache_dir),
            std::tuple("a,b", 3, "x=y"));
  {
    const VendorCall call;
    const Options inner = OptionsFromEnvironment().value();
    EXPECT_EQ(std::tie(inner.device, inner.num_threads, inner.use_nnapi), std::tuple("", 3, false));
  }
  for (const char* wrong : {"num_threads", "speed=9", "execution_priority=urgent"}) {
    setenv("NNFERRY_OPTIONS", wrong, 1);
    EXPECT_THAT(OptionsFromEnvironment().error().message, testing::StartsWith("NNFERRY_OPTIONS: "));
  }
  unsetenv("NNFERRY_OPTIONS");
}

}  // namespace
}  // namespace nnferry::test
