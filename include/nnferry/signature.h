#pragma once

#include <string>
#include <vector>

namespace nnferry {

// A function that a .tflite file exports.
struct Signature {
  std::string key;  // What the option "signature" takes.
  // Its own names for the inputs and outputs, in the model's order. It may leave some empty.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  bool is_default = false;  // Whether it is what runs without that option.
};

}  // namespace nnferry
