#include "runtime/device_choice.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/text.h"

namespace nnferry {
namespace {

using Kind = DeviceFamily::Kind;
using Families = std::span<const DeviceFamily>;

constexpr std::string_view kAuto = "auto";

std::string_view FamilyOf(std::string_view name) { return name.substr(0, name.find(':')); }

// What the options ask for.
class Wishes {
 public:
  explicit Wishes(const Options& options)
      : options_(options), types_(SplitAt(',', options.device_type)) {
    for (const std::string_view name : SplitAt(',', options.device)) names_.emplace_back(name);
    is_auto_ = std::erase(names_, kAuto) > 0;
    AddVendorsName("nnapi", options.nnapi_accelerator_name);
    AddVendorsName("nnrt", options.nnrt_device_name);
  }

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string_view>& types() const { return types_; }

  bool Opens(const DeviceFamily& family) const {
    const auto is_member = [&](const std::string& name) { return FamilyOf(name) == family.name; };
    if (family.kind == Kind::kHost || std::ranges::any_of(names_, is_member)) return true;
    if (family.kind == Kind::kDriver) return is_auto_ || !types_.empty();
    if (family.name == "nnrt") return options_.use_nnrt || !options_.nnrt_library_path.empty();
    return options_.use_nnapi || !options_.nnapi_library_path.empty() ||
           !options_.nnapi_support_library_path.empty();
  }

  // Whether the devices that have no other claim compete for what is left.
  bool places_by_cost() const { return is_auto_ || (names_.empty() && types_.empty()); }

 private:
  // It takes the place of its family in `device`, so that the user can set the order.
  void AddVendorsName(std::string_view family, const std::string& name) {
    if (name.empty()) return;
    const auto listed = std::ranges::find(names_, family);
    (listed != names_.end() ? *listed : names_.emplace_back()) = fmt::format("{}:{}", family, name);
  }

  const Options& options_;
  std::vector<std::string> names_;
  std::vector<std::string_view> types_;
  bool is_auto_;
};

template <typename Predicate>
Result<Devices> Open(Families families, const Options& options, const Predicate& is_wanted) {
  Devices devices;
  for (const DeviceFamily& family : families) {
    if (!is_wanted(family)) continue;
    const Devices found = NNF_TRY(family.open(options));
    devices.insert(devices.end(), found.begin(), found.end());
  }
  return devices;
}

class Chooser {
 public:
  Chooser(Families families, const Options& options)
      : families_(families), options_(options), wishes_(options) {}

  Result<DeviceChoice> Choose() && {
    open_ = NNF_TRY(Open(families_, options_, [&](const auto& f) { return wishes_.Opens(f); }));
    for (const std::string& name : wishes_.names()) NNF_TRY(AddByName(name));
    if (!wishes_.types().empty()) NNF_TRY(AddByType());
    const std::shared_ptr<const Device>& cpu = open_.front();
    Devices rivals;
    if (wishes_.places_by_cost()) {
      rivals = Unnamed([&](const DeviceInfo& info) { return &info != &cpu->info(); });
    }
    if (!options_.require_full_delegation) {
      rivals.insert(rivals.begin(), cpu);
      return DeviceChoice{std::move(named_), std::move(rivals), cpu};
    }
    const auto is_open_vendor = [&](const DeviceFamily& family) {
      return family.kind == Kind::kVendor && wishes_.Opens(family);
    };
    if (named_.empty() && std::ranges::none_of(families_, is_open_vendor)) {
      rivals.insert(rivals.begin(), cpu);
    }
    if (named_.empty() && rivals.empty()) return Missing("there is no device to delegate to");
    return DeviceChoice{std::move(named_), std::move(rivals)};
  }

 private:
  // The devices that pass the test and need not be named.
  template <typename Predicate>
  Devices Unnamed(const Predicate& passes) const {
    Devices devices;
    std::ranges::copy_if(open_, std::back_inserter(devices), [&](const auto& device) {
      return !device->info().only_when_named && passes(device->info());
    });
    return devices;
  }

  void Add(const Devices& devices) {
    for (const auto& device : devices) {
      if (std::ranges::count(named_, device) == 0) named_.push_back(device);
    }
  }

  Status AddByName(const std::string& name) {
    const auto device = FindDevice(open_, name);
    const Devices devices =
        device ? Devices{device}
               : Unnamed([&](const DeviceInfo& info) { return FamilyOf(info.name) == name; });
    if (devices.empty()) return Missing(fmt::format("unknown device '{}'", name));
    Add(devices);
    return {};
  }

  Status AddByType() {
    using enum DeviceInfo::Type;
    bool found = false;
    for (const std::string_view type : wishes_.types()) {
      if (type != NameOf(kCpu) && type != NameOf(kGpu) && type != NameOf(kAccelerator)) {
        return Invalid("option device_type: '{}' is not one of cpu, gpu, accelerator", type);
      }
      const Devices devices = Unnamed([&](const auto& info) { return NameOf(info.type) == type; });
      found = found || !devices.empty();
      Add(devices);
    }
    if (!found) return Missing(fmt::format("no device is of type {}", options_.device_type));
    return {};
  }

  Failure Missing(std::string_view what) const {
    const Result<Devices> all = OpenAll(families_, options_);
    std::vector<std::string_view> names;
    for (const auto& device : all ? *all : open_) names.emplace_back(device->info().name);
    return Invalid("{}; the devices are {}", what, fmt::join(names, ", "));
  }

  Families families_;
  const Options& options_;
  Wishes wishes_;
  Devices open_;
  Devices named_;
};

}  // namespace

Result<DeviceChoice> Choose(Families families, const Options& options) {
  return Chooser(families, options).Choose();
}

Result<Devices> OpenVendors(Families families, const Options& options) {
  const Wishes wishes(options);
  return Open(families, options, [&](const DeviceFamily& family) {
    return family.kind == Kind::kVendor && wishes.Opens(family);
  });
}

Result<Devices> OpenAll(Families families, const Options& options) {
  const Wishes wishes(options);
  return Open(families, options, [&](const DeviceFamily& family) {
    return family.kind != Kind::kVendor || wishes.Opens(family);
  });
}

}  // namespace nnferry
