#include "frontends/primitives/rules.h"

namespace nnferry::primitives {

Lower RuleOf(OH_NN_OperationType type) {
  for (const auto family : {&ElementwiseRules, &ProductRules, &ImageRules, &ReductionRules,
                            &NormalisationRules, &ShapingRules, &IndexingRules, &RecurrentRules}) {
    for (const Rule& rule : family()) {
      if (rule.type == type) return rule.lower;
    }
  }
  return nullptr;
}

}  // namespace nnferry::primitives
