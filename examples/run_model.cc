// Runs a model on inputs of zero bytes, and says what came out: run_model MODEL [DEVICE]

#include <cstddef>
#include <iostream>
#include <vector>

#include <nnferry/model.h>

namespace {

int Complain(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return Complain("usage: run_model MODEL [DEVICE]");
  const auto model = nnferry::Model::Load(argv[1], {{"device", argc > 2 ? argv[2] : "cpu"}});
  if (!model) return Complain(model.error().message);

  std::vector<std::vector<std::byte>> buffers;
  std::vector<nnferry::TensorView> inputs;
  for (const nnferry::TensorDescription& input : model->inputs()) {
    if (!input.shape) return Complain(input.name + " has no stated shape");
    size_t size = SizeOf(input.type);
    for (const int64_t dim : *input.shape) size *= dim;
    inputs.push_back({input.type, *input.shape, buffers.emplace_back(size)});
  }

  // Threads may share the model, but each needs an instance of its own.
  auto instance = model->NewInstance();
  if (!instance) return Complain(instance.error().message);
  if (const auto ran = instance->Run(inputs); !ran) return Complain(ran.error().message);

  for (size_t i = 0; i < model->outputs().size(); ++i) {
    const nnferry::TensorView& output = instance->outputs()[i];
    std::cout << model->outputs()[i].name << ": " << output.bytes.size() / SizeOf(output.type)
              << ' ' << NameOf(output.type) << " values from " << model->device().name << '\n';
  }
}
