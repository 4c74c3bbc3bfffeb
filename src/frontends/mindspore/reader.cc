#include "frontends/mindspore/reader.h"

#include <cstdio>

#include "frontends/files/flat_buffer.h"
#include "frontends/mindspore/rules.h"
#include "frontends/mindspore/tensors.h"
#include "frontends/primitives/lowering.h"
#include "graph/sort.h"

namespace nnferry::mindspore {
namespace {

using format::Kind;
using nnrt::Role;
using primitives::Primitive;

Kind KindOf(const format::Node& node) {
  return node.primitive() == nullptr ? Kind::None : node.primitive()->kind();
}

std::string LabelOf(const format::Node& node, size_t index) {
  const std::string_view name = format::EnumNameKind(KindOf(node));
  if (name.empty())
    return fmt::format("node {} (primitive {})", index, static_cast<int>(KindOf(node)));
  return fmt::format("node {} ({})", index, name);
}

bool IsForTraining(Kind kind) {
  const std::string_view name = format::EnumNameKind(kind);
  constexpr std::string_view kMarks[] = {"Grad",          "Backprop",     "Adam", "SGD",
                                         "ApplyMomentum", "CrossEntropy", "Loss"};
  return std::ranges::any_of(kMarks, [&](auto mark) { return name.find(mark) != name.npos; });
}

// Tables may share lists, so a small file could otherwise take any time and memory to read.
Status CheckSharing(const format::Model& model, size_t file_size) {
  size_t total = 0;
  for (const format::Tensor* tensor : *model.tensors()) {
    total += CountOf(tensor->data()) + CountOf(tensor->scales()) + CountOf(tensor->dims()) +
             TextOf(tensor->name()).size();
  }
  for (const format::Node* node : *model.nodes()) {
    total += CountOf(node->inputs()) + CountOf(node->outputs());
  }
  constexpr size_t kMaxSharing = 16;
  if (total <= file_size * kMaxSharing) return {};
  return Unsupported("its lists add up to more than {} times its size", kMaxSharing);
}

// Refusals that say more than the first unsupported node would.
Status CheckPurpose(const format::Model& model) {
  if (model.obfuscated()) return Unsupported("obfuscated models are not supported");
  for (size_t i = 0; i < model.nodes()->size(); ++i) {
    const format::Node& node = *model.nodes()->Get(i);
    if (IsForTraining(KindOf(node))) {
      return Unsupported("it is a training graph, with {}: export it for inference",
                         LabelOf(node, i));
    }
    if (KindOf(node) == Kind::Custom) {
      return Unsupported("{} holds a vendor's compiled model or operator", LabelOf(node, i));
    }
  }
  if (CountOf(model.subgraphs()) > 1) {
    return Unsupported("it has {} subgraphs: control flow is not supported",
                       CountOf(model.subgraphs()));
  }
  return {};
}

Status CheckCount(std::string_view what, size_t count, Count allowed) {
  if (count >= allowed.least && count <= allowed.most) return {};
  return Unsupported("a form with {} {} is not supported", count, what);
}

Result<Primitive> ReadPrimitive(const Buffer& file, const format::Model& model,
                                const format::Node& node) {
  const Rule* rule = FindRule(KindOf(node));
  if (rule == nullptr) return Unsupported("this primitive is not supported");
  NNF_TRY(CheckCount("inputs", CountOf(node.inputs()), rule->inputs));
  NNF_TRY(CheckCount("outputs", CountOf(node.outputs()), rule->outputs));
  Primitive primitive{
      .lower = rule->lower,
      .parameters = NNF_TRY(ReadAttributes(file, node.primitive()->attributes(), rule->fields)),
      .inputs = ListOf(node.inputs()),
      .outputs = ListOf(node.outputs())};
  for (const auto* list : {&primitive.inputs, &primitive.outputs}) {
    for (const uint32_t index : *list) NNF_TRY(Entry(model.tensors(), index, "tensor"));
  }
  constexpr int kChannelsLast = 1;
  if (rule->kind == Kind::InstanceNorm &&
      model.tensors()->Get(primitive.inputs[0])->layout() == kChannelsLast) {
    primitive.parameters.Set(Role::kAxis, {-1});
  }
  return primitive;
}

using Version = std::pair<int, int>;

Version WriterOf(const format::Model& model) {
  Version version;
  // Four digits cannot overflow, and no version counts as the oldest.
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  std::sscanf(Printable(TextOf(model.writer())).c_str(), "MindSpore Lite %4d.%4d", &version.first,
              &version.second);
  return version;
}

// The axis of an input's scales is not stored. It follows from the node, and the writer's version.
int ChannelAxis(const format::Model& model, Version writer, Kind kind, const Primitive& primitive,
                size_t input) {
  const nnrt::Parameters& given = primitive.parameters;
  if (kind == Kind::QuantDTypeCast) return static_cast<int>(given.Int(Role::kAxis));
  if (kind == Kind::MatMulFusion && input < 2) {
    const bool last = input == 0 ? given.Flag(Role::kTransposeA) : !given.Flag(Role::kTransposeB);
    return (writer < Version{1, 6} ? 0 : -2) + (last ? 1 : 0);
  }
  if (kind == Kind::Conv2dTransposeFusion && input == 1 && writer >= Version{1, 8}) {
    return given.Int(Role::kGroups) == 1 ? -1 : 0;
  }
  if (kind == Kind::Gather && input == 0 && writer >= Version{1, 6}) {
    // The first byte of a small integer is enough, whatever its size.
    const auto axis = SpanOf(model.tensors()->Get(primitive.inputs[2])->data());
    return axis.empty() ? 0 : static_cast<int8_t>(axis[0]);
  }
  return 0;
}

std::vector<Use> FindUses(const format::Model& model, std::span<const Primitive> primitives) {
  constexpr int kInt32 = 34;
  const Version writer = WriterOf(model);
  std::vector<Use> uses(model.tensors()->size());
  for (size_t node = 0; node < primitives.size(); ++node) {
    const Primitive& primitive = primitives[node];
    const Kind kind = KindOf(*model.nodes()->Get(node));
    const bool is_product = kind == Kind::Conv2DFusion || kind == Kind::Conv2dTransposeFusion ||
                            kind == Kind::FullConnection || kind == Kind::MatMulFusion;
    const bool gives_floats = IsFloat(*model.tensors()->Get(primitive.outputs[0]));
    for (size_t i = 0; i < primitive.inputs.size(); ++i) {
      Use& use = uses[primitive.inputs[i]];
      const bool may_be_index =
          !is_product && model.tensors()->Get(primitive.inputs[i])->data_type() == kInt32;
      use.channel_axis = ChannelAxis(model, writer, kind, primitive, i);
      use.dequantise = gives_floats && !may_be_index;
    }
    for (const uint32_t index : primitive.outputs) {
      uses[index].is_written = true;
      if (kind == Kind::QuantDTypeCast)
        uses[index].channel_axis = ChannelAxis(model, writer, kind, primitive, 0);
    }
  }
  return uses;
}

Result<Graph> Translate(const Buffer& file, const format::Model& model) {
  if (CountOf(model.tensors()) == 0 || CountOf(model.nodes()) == 0)
    return Invalid("it has no nodes");
  NNF_TRY(CheckSharing(model, file.size()));
  NNF_TRY(CheckPurpose(model));
  std::vector<Primitive> primitives;
  for (const format::Node* node : *model.nodes()) {
    std::string label = LabelOf(*node, primitives.size());
    Result<Primitive> primitive = ReadPrimitive(file, model, *node);
    if (!primitive) return Within(label, primitive.error());
    primitive->label = std::move(label);
    primitives.push_back(*std::move(primitive));
  }

  const std::vector<Use> uses = FindUses(model, primitives);
  std::vector<Result<Tensor>> tensors;
  for (const format::Tensor* tensor : *model.tensors()) {
    tensors.push_back(ReadTensor(file, *tensor, uses[tensors.size()]));
  }
  primitives::Lowering lowering(std::move(tensors));
  for (const Primitive& primitive : primitives) NNF_TRY(lowering.Add(primitive));

  const format::Subgraph* main =
      CountOf(model.subgraphs()) == 1 ? model.subgraphs()->Get(0) : nullptr;
  const bool listed = main == nullptr || CountOf(model.outputs()) != 0;
  Graph graph =
      NNF_TRY(std::move(lowering).Finish(SpanOf(listed ? model.inputs() : main->inputs()),
                                         SpanOf(listed ? model.outputs() : main->outputs())));
  NNF_TRY(SortNodes(graph));
  NNF_TRY(Validate(graph));
  return graph;
}

}  // namespace
}  // namespace nnferry::mindspore

namespace nnferry {

bool LooksLikeMindSpore(std::span<const std::byte> bytes) {
  return HasIdentifier(bytes, mindspore::format::ModelIdentifier());
}

Result<Graph> ReadMindSpore(const Buffer& file) {
  flatbuffers::Verifier verifier = VerifierOf(file);
  if (!LooksLikeMindSpore(file.bytes()) || !mindspore::format::VerifyModelBuffer(verifier)) {
    return mindspore::Damaged();
  }
  return mindspore::Translate(file, *mindspore::format::GetModel(file.data()));
}

}  // namespace nnferry
