#include "devices/cpu/layer.h"

namespace nnferry::cpu {

void Layer::Connect(const Context& context, TensorId input_id, TensorId output_id,
                    bool takes_pitch) {
  const Graph& graph = context.graph;
  input = {input_id, PixelBytes(graph[input_id]), takes_pitch};
  output = {output_id, PixelBytes(graph[output_id]), takes_pitch};
  pixels = PixelsOf(context.shape(output_id));
  channels = ChannelsOf(context.shape(output_id));
  // A layer that does little but move data takes about this long.
  cycles = static_cast<double>(graph[input_id].byte_size() + graph[output_id].byte_size()) /
           static_cast<double>(context.kernels.vector_bytes) * 2;
}

}  // namespace nnferry::cpu
