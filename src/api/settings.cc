#include "api/settings.h"

#include "api/registry.h"

namespace nnferry {

Result<Options> ParseSettings(const Settings& settings) {
  Options options;
  for (const Setting& setting : settings) NNF_TRY(SetOption(options, setting.name, setting.value));
  return options;
}

DeviceDescription Describe(const Device& device) {
  const DeviceInfo& info = device.info();
  return {info.name, std::string(NameOf(info.type)), info.description};
}

Result<std::vector<OptionDescription>> DescribeOptions() {
  return CatchAll([]() -> Result<std::vector<OptionDescription>> {
    std::vector<OptionDescription> descriptions;
    for (const OptionInfo& option : ListOptions()) {
      descriptions.push_back({std::string(option.name), std::string(option.help),
                              std::string(option.alias), option.is_switch});
    }
    return descriptions;
  });
}

Result<std::vector<DeviceDescription>> DescribeDevices(const Settings& settings) {
  return CatchAll([&]() -> Result<std::vector<DeviceDescription>> {
    const Devices devices = NNF_TRY(AllDevices(NNF_TRY(ParseSettings(settings))));
    std::vector<DeviceDescription> descriptions;
    for (const auto& device : devices) descriptions.push_back(Describe(*device));
    return descriptions;
  });
}

std::string_view Version() { return NNFERRY_VERSION; }

}  // namespace nnferry
