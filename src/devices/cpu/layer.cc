#include "devices/cpu/layer.h"

namespace nnferry::cpu {

Layer::Layer(const Context& context, const Node& node, std::string kernel, bool takes_pitch)
    : operation(context.graph, node, std::move(kernel)) {
  const Graph& graph = context.graph;
  const TensorId input_id = node.inputs[0];
  const TensorId output_id = node.outputs[0];
  input = {input_id, PixelBytes(graph[input_id]), takes_pitch};
  output = {output_id, PixelBytes(graph[output_id]), takes_pitch};
  pixels = PixelsOf(context.shape(output_id));
  channels = ChannelsOf(context.shape(output_id));
  // A layer that does little but move data takes about this long.
  cycles = static_cast<double>(graph[input_id].byte_size() + graph[output_id].byte_size()) /
           static_cast<double>(context.kernels.vector_bytes) * 2;
}

}  // namespace nnferry::cpu
