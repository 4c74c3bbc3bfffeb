#include "cli/inputs.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <random>

#include <fmt/format.h>

#include "cli/error.h"
#include "cli/files.h"
#include "cli/npy.h"
#include "cli/wav.h"

namespace nnferry::cli {
namespace {

using Descriptions = std::span<const TensorDescription>;

// Named files go to their inputs, and the others fill the rest in order.
std::vector<std::optional<std::string>> AssignFiles(Descriptions inputs,
                                                    const std::vector<std::string>& arguments) {
  if (arguments.size() > inputs.size()) {
    Fail("{} files were given, but the model takes {}: {}", arguments.size(), inputs.size(),
         NamesOf(inputs));
  }
  std::vector<std::optional<std::string>> paths(inputs.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    auto name = &TensorDescription::signature_name;
    const auto is_named = [&](const TensorDescription& input) {
      return !(input.*name).empty() && argument.starts_with(input.*name + '=');
    };
    if (std::ranges::none_of(inputs, is_named)) name = &TensorDescription::name;
    const auto named = std::ranges::find_if(inputs, is_named);
    if (named != inputs.end()) {
      std::optional<std::string>& path = paths[named - inputs.begin()];
      if (path) Fail("input '{}' is given twice", named->name);
      path = argument.substr(((*named).*name).size() + 1);
    } else if (argument.find('=') == std::string::npos || access(argument.c_str(), F_OK) == 0) {
      unnamed.push_back(argument);
    } else {
      Fail("{} is no file, and the model has no input '{}'; its inputs are: {}", argument,
           argument.substr(0, argument.find('=')), NamesOf(inputs));
    }
  }
  auto next = unnamed.begin();
  for (std::optional<std::string>& path : paths) {
    if (!path && next != unnamed.end()) path = *next++;
  }
  return paths;
}

// A single dynamic axis takes its length from the size of the file.
Array DecodeRaw(std::string_view file, const TensorDescription& input) {
  if (!input.shape) Fail("the model states no shape, so raw bytes will not do: use .npy");
  Dims shape = *input.shape;
  if (input.dynamic_axes.size() == 1) {
    int64_t& length = shape[input.dynamic_axes.front()];
    length = 1;
    const size_t step = std::max<size_t>(ByteSize(input.type, shape), 1);
    length = std::max<int64_t>(static_cast<int64_t>(file.size() / step), 1);
  }
  if (const size_t size = ByteSize(input.type, shape); size != file.size()) {
    Fail(
        "it is not .npy, WAV, PNG, JPEG or binary PPM, and as raw {} {} it would have {} bytes, "
        "not {}",
        NameOf(input.type), ToString(shape), size, file.size());
  }
  return Array::CopyOf(input.type, std::move(shape), file);
}

// One item may come without the batch's axis.
Array WithBatch(Array array, const TensorDescription& input) {
  if (!input.shape || input.shape->size() != array.shape.size() + 1) return array;
  const auto is_dynamic = [&](size_t axis) {
    return std::ranges::count(input.dynamic_axes, axis) > 0;
  };
  Dims shape = array.shape;
  shape.insert(shape.begin(), 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != (*input.shape)[axis] && !is_dynamic(axis)) return array;
  }
  array.shape = shape;
  return array;
}

class FileLoader {
 public:
  explicit FileLoader(const Normalization& normalization) : normalization_(normalization) {}

  Array Load(const std::string& path, const TensorDescription& input, bool is_raw = false) {
    const std::string file = ReadFile(path);
    try {
      // Raw bytes may begin like any format, so these names overrule the content.
      if (is_raw || path.ends_with(".raw") || path.ends_with(".bin")) return DecodeRaw(file, input);
      if (IsNpy(file)) return WithBatch(DecodeNpy(file, input.type), input);
      if (IsWav(file)) return WavToInput(file, input);
      if (!IsImage(file)) return DecodeRaw(file, input);
      loaded_image_ = true;
      return ImageToInput(DecodeImage(file), input, normalization_);
    } catch (const std::runtime_error& error) {
      Fail("{}, for input '{}': {}", path, input.name, error.what());
    }
  }

  bool loaded_image() const { return loaded_image_; }

 private:
  const Normalization& normalization_;
  bool loaded_image_ = false;
};

// Wide integers that are not quantised are likely to be indices, sizes or masks, for which 1 is the
// safest value.
ValueRange UsualRange(const TensorDescription& input) {
  if (input.type == DataType::kUint8) return {0, UINT8_MAX};
  if (!input.scales.empty()) return {INT8_MIN, INT8_MAX};
  if (input.type == DataType::kFloat32 || input.type == DataType::kFloat16) return {0, 1};
  return {1, 1};
}

// The same noise each time.
Array Generate(const TensorDescription& input, ValueRange range) {
  if (!input.shape) Fail("the model states no shape for input '{}': give --input", input.name);
  std::minstd_rand random;
  std::uniform_real_distribution<double> values(range.low, range.high);
  Array array = Array::Zeros(input.type, *input.shape);
  const size_t count = ElementCount(array.view());
  for (size_t i = 0; i < count; ++i) array.Set(i, values(random));
  return array;
}

}  // namespace

std::string NamesOf(Descriptions inputs) {
  std::vector<std::string_view> names;
  for (const TensorDescription& input : inputs) names.emplace_back(input.name);
  return fmt::to_string(fmt::join(names, ", "));
}

void CheckFilesFit(Descriptions inputs, const InputArguments& arguments) {
  const std::vector<std::optional<std::string>> paths = AssignFiles(inputs, arguments.files);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (paths[i]) continue;
    const TensorDescription& input = inputs[i];
    Fail("no --input for input {} ({}), which takes {} {}", i, input.name, NameOf(input.type),
         input.shape ? ToString(*input.shape) : "of any shape");
  }
}

std::vector<Array> LoadInputs(Descriptions inputs, const InputArguments& arguments,
                              MissingInputs missing) {
  if (missing == MissingInputs::kRefuse) CheckFilesFit(inputs, arguments);
  const std::vector<std::optional<std::string>> paths = AssignFiles(inputs, arguments.files);
  FileLoader loader(arguments.normalization);
  std::vector<Array> arrays;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorDescription& input = inputs[i];
    if (paths[i]) {
      arrays.push_back(loader.Load(*paths[i], input));
    } else if (arguments.raw_files.contains(i)) {
      arrays.push_back(loader.Load(arguments.raw_files.at(i), input, /*is_raw=*/true));
    } else {
      const bool has_range = arguments.ranges.contains(i);
      arrays.push_back(Generate(input, has_range ? arguments.ranges.at(i) : UsualRange(input)));
    }
  }
  if (arguments.normalization.is_given() && !loader.loaded_image()) {
    Fail("--mean and --std apply to images, and no input is one");
  }
  return arrays;
}

std::vector<TensorView> ViewsOf(const std::vector<Array>& arrays) {
  std::vector<TensorView> views(arrays.size());
  std::transform(arrays.begin(), arrays.end(), views.begin(),
                 [](const Array& array) { return array.view(); });
  return views;
}

}  // namespace nnferry::cli
