#include "abi/nnrt/parameters.h"

#include <algorithm>

#include "abi/nnrt/parameter_rules.h"
#include "abi/nnrt/types.h"

namespace nnferry::nnrt {
namespace {

template <typename T>
std::span<const T> Find(const std::map<Role, std::vector<T>>& lists, Role role) {
  const auto found = lists.find(role);
  return found == lists.end() ? std::span<const T>() : found->second;
}

template <typename Matches>
const ParameterRule* FindRule(OH_NN_OperationType operation, const Matches& matches) {
  for (const ParameterRule& rule : ParameterRules()) {
    if (rule.operation == operation && matches(rule)) return &rule;
  }
  return nullptr;
}

// Where an operation has both tags for padding, NNRT treats them alike and goes by the length.
const ParameterRule& RuleForLength(const ParameterRule& tagged, size_t count) {
  if (tagged.role != Role::kPadMode && tagged.role != Role::kPadList) return tagged;
  const Role role = count == 1 ? Role::kPadMode : Role::kPadList;
  const ParameterRule* meant =
      FindRule(tagged.operation, [&](const ParameterRule& rule) { return rule.role == role; });
  return meant != nullptr ? *meant : tagged;
}

template <typename To, typename Range>
std::vector<To> Converted(const Range& values) {
  return {values.begin(), values.end()};
}

std::vector<int64_t> LoadInts(OH_NN_DataType type, const Buffer& data) {
  if (type == OH_NN_INT64) return Converted<int64_t>(data.as<int64_t>());
  if (type == OH_NN_INT32) return Converted<int64_t>(data.as<int32_t>());
  return Converted<int64_t>(data.as<int8_t>());
}

Buffer StoreInts(OH_NN_DataType type, std::span<const int64_t> values) {
  if (type == OH_NN_INT64) return Buffer::CopyOf(values);
  if (type == OH_NN_INT32) return Buffer::CopyOf(Converted<int32_t>(values));
  return Buffer::CopyOf(Converted<int8_t>(values));
}

Status Read(const ParameterRule& tagged, const ModelTensor& tensor, Parameters& parameters) {
  if (!tensor.data) return Invalid("it has no data");
  const size_t count = NNF_TRY(ElementCount(tensor.description.shape));
  const ParameterRule& rule = RuleForLength(tagged, count);
  const ParameterForm& form = rule.form;
  if (tensor.description.data_type != form.type) {
    return Invalid("it is {}, not {}", NameOf(tensor.description.data_type), NameOf(form.type));
  }
  if (form.count != 0 && count != form.count) {
    return Invalid("it has {} elements, not {}", count, form.count);
  }
  if (form.type == OH_NN_FLOAT32) {
    parameters.SetFloats(rule.role, Converted<float>(tensor.data.as<float>()));
    return {};
  }
  std::vector<int64_t> values = LoadInts(form.type, tensor.data);
  if (form.greatest && (values[0] < 0 || values[0] > *form.greatest)) {
    return Invalid("it is {}, outside [0, {}]", values[0], *form.greatest);
  }
  parameters.Set(rule.role, std::move(values));
  return {};
}

}  // namespace

Parameters& Parameters::Set(Role role, std::vector<int64_t> values) {
  ints_[role] = std::move(values);
  return *this;
}

Parameters& Parameters::SetFloats(Role role, std::vector<float> values) {
  floats_[role] = std::move(values);
  return *this;
}

std::span<const int64_t> Parameters::Ints(Role role) const { return Find(ints_, role); }
std::span<const float> Parameters::Floats(Role role) const { return Find(floats_, role); }

int64_t Parameters::Int(Role role, int64_t fallback) const {
  return Ints(role).empty() ? fallback : Ints(role).front();
}

float Parameters::Float(Role role, float fallback) const {
  return Floats(role).empty() ? fallback : Floats(role).front();
}

Result<Parameters> ReadParameters(const Model& model, const Operation& operation) {
  const auto most = std::ranges::count(ParameterRules(), operation.type, &ParameterRule::operation);
  if (std::ssize(operation.parameters) > most) {
    return Invalid("it has {} parameters, but takes at most {}", operation.parameters.size(), most);
  }
  Parameters parameters;
  for (const uint32_t index : operation.parameters) {
    if (index >= model.tensors.size()) return Invalid("there is no tensor {}", index);
    const ModelTensor& tensor = model.tensors[index];
    const ParameterRule* rule = FindRule(operation.type, [&](const ParameterRule& candidate) {
      return candidate.tag == tensor.tag;
    });
    if (rule == nullptr) {
      return Invalid("tensor {} has the type {}, which is not one of this operation's parameters",
                     index, static_cast<int>(tensor.tag));
    }
    const Status status = Read(*rule, tensor, parameters);
    if (!status) return Within(fmt::format("{} (tensor {})", rule->name, index), status.error());
  }
  return parameters;
}

std::vector<ModelTensor> WriteParameters(OH_NN_OperationType type, const Parameters& parameters) {
  std::vector<ModelTensor> tensors;
  for (const ParameterRule& rule : ParameterRules()) {
    if (rule.operation != type || !parameters.Has(rule.role)) continue;
    const ParameterForm& form = rule.form;
    ModelTensor tensor{.description = {.data_type = form.type}, .tag = rule.tag};
    tensor.data = form.type == OH_NN_FLOAT32 ? Buffer::CopyOf(parameters.Floats(rule.role))
                                             : StoreInts(form.type, parameters.Ints(rule.role));
    // A single value goes without a shape, which is the only form that LAYER_NORM takes.
    if (form.is_matrix) {
      tensor.description.shape = {2, 2};
    } else if (form.count != 1) {
      tensor.description.shape = {static_cast<int32_t>(tensor.data.size() / SizeOf(form.type))};
    }
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

}  // namespace nnferry::nnrt
