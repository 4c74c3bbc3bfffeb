#include "cli/input_layers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

template <typename Number>
Number ParseNumber(std::string_view flag, const std::string& text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) {
    Fail("{}: '{}' is not a number", flag, text);
  }
  return number;
}

// "a::0:FILE" is the file of input "a:0".
std::pair<std::string, std::string> SplitNameAndFile(const std::string& item) {
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < item.size(); ++i) {
    if (item[i] != ':') {
      parts.back() += item[i];
    } else if (item[i + 1] == ':') {
      parts.back() += item[++i];
    } else {
      parts.emplace_back();
    }
  }
  if (parts.size() != 2) {
    Fail("--input_layer_value_files: '{}' is not NAME:FILE; write a colon in either as ::", item);
  }
  return {parts[0], parts[1]};
}

class InputLayers {
 public:
  InputLayers(const Model& model, const std::string& names)
      : inputs_(model.inputs().begin(), model.inputs().end()), names_(Split(names, ',')) {}

  void Resize(Instance& instance, const std::string& flag) {
    const std::vector<std::string> shapes = Split(flag, ':');
    if (shapes.size() != names_.size()) {
      Fail("--input_layer has {} name(s), but --input_layer_shape has {} shape(s)", names_.size(),
           shapes.size());
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
      const size_t index = IndexOf("--input_layer", names_[i]);
      Dims& shape = inputs_[index].shape.emplace();
      for (const std::string& dim : Split(shapes[i], ',')) {
        shape.push_back(ParseNumber<int64_t>("--input_layer_shape", dim));
      }
      inputs_[index].dynamic_axes.clear();
      const Status resized = instance.ResizeInput(index, shape);
      if (!resized) Fail("--input_layer_shape: {}", resized.error().message);
    }
  }

  void AddRanges(InputArguments& arguments, const std::string& text) const {
    constexpr std::string_view kFlag = "--input_layer_value_range";
    for (const std::string& item : Split(text, ':')) {
      const std::vector<std::string> parts = Split(item, ',');
      if (parts.size() != 3) Fail("{}: '{}' is not NAME,LOW,HIGH", kFlag, item);
      const ValueRange range{ParseNumber<double>(kFlag, parts[1]),
                             ParseNumber<double>(kFlag, parts[2])};
      if (range.low > range.high) Fail("{}: in '{}' the low end is above the high", kFlag, item);
      arguments.ranges[IndexOf(kFlag, parts[0])] = range;
    }
  }

  void AddFiles(InputArguments& arguments, const std::string& text) const {
    for (const std::string& item : Split(text, ',')) {
      const auto [name, path] = SplitNameAndFile(item);
      arguments.raw_files[IndexOf("--input_layer_value_files", name)] = path;
    }
  }

  const std::vector<TensorDescription>& inputs() const { return inputs_; }

 private:
  // benchmark_model goes by position alone, so scripts hold names that their models lack.
  size_t IndexOf(std::string_view flag, const std::string& name) const {
    const auto input = std::ranges::find(inputs_, name, &TensorDescription::name);
    if (input != inputs_.end()) return input - inputs_.begin();
    const auto listed = std::ranges::find(names_, name);
    if (listed != names_.end() && names_.size() == inputs_.size()) return listed - names_.begin();
    Fail("{}: the model has no input '{}'; its inputs are: {}", flag, name, NamesOf(inputs_));
  }

  std::vector<TensorDescription> inputs_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> pieces(text.empty() ? 0 : 1);
  for (const char c : text) {
    if (c == separator) pieces.emplace_back();
    if (c != separator) pieces.back() += c;
  }
  return pieces;
}

std::vector<Array> LoadInputLayers(const Model& model, Instance& instance, InputArguments arguments,
                                   const InputLayerFlags& flags) {
  InputLayers layers(model, flags.names);
  layers.Resize(instance, flags.shapes);
  layers.AddRanges(arguments, flags.value_ranges);
  layers.AddFiles(arguments, flags.value_files);
  return LoadInputs(layers.inputs(), arguments, MissingInputs::kGenerate);
}

}  // namespace nnferry::cli
