#pragma once

#include <string>
#include <vector>

#include "cli/inputs.h"

namespace nnferry::cli {

// benchmark_model's --input_layer flags.
struct InputLayerFlags {
  std::string names;         // "a,b"
  std::string shapes;        // "1,4:1,8"
  std::string value_ranges;  // "a,0,9:b,0,1"
  std::string value_files;   // "a:FILE,b:FILE", where "::" is a colon.
};

// Resizes the instance's inputs, and gives an array for each.
std::vector<Array> LoadInputLayers(const Model& model, Instance& instance, InputArguments arguments,
                                   const InputLayerFlags& flags);

// The pieces between separators, empty ones too. An empty text has none.
std::vector<std::string> Split(const std::string& text, char separator);

}  // namespace nnferry::cli
