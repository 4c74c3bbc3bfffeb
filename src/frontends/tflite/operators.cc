#include "frontends/tflite/operators.h"

#include "frontends/files/flat_buffer.h"
#include "frontends/tflite/custom_operators.h"
#include "frontends/tflite/rules.h"

namespace nnferry::tflite {
namespace {

constexpr std::pair<std::string_view, OperatorRule> kCustoms[] = {
    {"Convolution2DTransposeBias", {1, 3, 0, 0, LowerTransposeConvBias}},
    {"MaxPoolingWithArgmax2D", {1, 1, 0, 0, LowerPoolWithPlaces}},
    {"MaxUnpooling2D", {1, 2, 0, 0, LowerUnpool}},
    {"TFLite_Detection_PostProcess", {1, 3, 0, 0, LowerDetection}},
};

template <typename Table, typename Key>
const OperatorRule* Find(const Table& table, const Key& key) {
  for (const auto& row : table) {
    if (row.first == key) return &row.second;
  }
  return nullptr;
}

std::string NameOf(const SourceOperator& op) {
  const auto code = static_cast<Code>(op.code);
  if (code == Code::CUSTOM && !op.custom_name.empty()) return Printable(op.custom_name);
  const std::string name = format::EnumNameCode(code);
  return name.empty() ? fmt::format("built-in operator {}", op.code) : name;
}

}  // namespace

const OperatorRule* FindRule(const SourceOperator& op) {
  const auto code = static_cast<Code>(op.code);
  if (code == Code::CUSTOM) return Find(kCustoms, op.custom_name);
  for (const auto& rules : {ControlRules(), ElementwiseRules(), IndexingRules(), MovementRules(),
                            ProductRules(), RecurrentRules(), ReductionRules()}) {
    if (const OperatorRule* rule = Find(rules, code)) return rule;
  }
  return nullptr;
}

std::string LabelOf(int32_t index, const SourceOperator& op) {
  return fmt::format("node {} ({})", index, NameOf(op));
}

}  // namespace nnferry::tflite
