#include "frontends/nnapi/signature.h"

#include <bit>

#include <fmt/format.h>

namespace nnferry::nnapi {
namespace {

constexpr TypeSet Only(int32_t code) { return code < 32 ? 1U << code : 0; }

std::string Describe(TypeSet types) {
  std::vector<std::string_view> names;
  for (; types != 0; types &= types - 1)
    names.push_back(FindOperand(std::countr_zero(types))->name);
  return fmt::format("{}", fmt::join(names, " or "));
}

// Follows one alternative of a signature.
class Matcher {
 public:
  explicit Matcher(const Signature& signature)
      : main_(signature.types), other_(signature.other_types), max_rank_(signature.max_rank) {}

  Result<std::vector<Role>> Run(std::string_view pattern, OperandTypes inputs,
                                OperandTypes outputs) {
    const size_t arrow = pattern.find('>');
    std::vector<Role> roles = NNF_TRY(MatchList("input", pattern.substr(0, arrow), inputs));
    max_rank_ = kAnyRank;
    NNF_TRY(MatchList("output", pattern.substr(arrow + 1), outputs));
    return roles;
  }

  size_t matched() const { return matched_; }

 private:
  // What a letter may be, given the operands so far.
  TypeSet Accepted(char letter) const {
    const TypeSet floats = main_ & kFloats;
    const auto if_quantised = [&](TypeSet types) { return floats | (main_ != floats ? types : 0); };
    const auto scalars = [](TypeSet tensors) {
      constexpr TypeSet kHalves = Only(ANEURALNETWORKS_TENSOR_FLOAT16);
      return ((tensors & kHalves) != 0 ? Only(ANEURALNETWORKS_FLOAT16) : 0) |
             ((tensors & ~kHalves) != 0 ? Only(ANEURALNETWORKS_FLOAT32) : 0);
    };
    const std::pair<char, TypeSet> letters[] = {
        {'T', main_},
        {'U', other_},
        {'I', Only(ANEURALNETWORKS_INT32)},
        {'B', Only(ANEURALNETWORKS_BOOL)},
        {'F', scalars(main_)},
        {'i', kInts},
        {'b', kBools},
        {'u', kUnsigned},
        {'y', kSymmetric8},
        {'h', kSymmetric16},
        {'W', if_quantised(main_ | kChannels)},
        {'C', if_quantised(kInts)},
        {'R', if_quantised(kUnsigned16)},
        {'A', if_quantised(kSymmetric16)},
        {'V', scalars(floats) | (main_ != floats ? Only(ANEURALNETWORKS_INT32) : 0)},
    };
    return std::find_if(std::begin(letters), std::end(letters) - 1,
                        [=](const auto& row) { return row.first == letter; })
        ->second;
  }

  // Narrows T and U to what the operand implies.
  void Learn(char letter, int32_t code) {
    const TypeSet type = Only(code);
    if (letter == 'T') main_ = type;
    if (letter == 'U') other_ = type;
    if (letter == 'R') main_ &= (type & kFloats) != 0 ? type : ~kFloats;
    if (letter == 'V' && code == ANEURALNETWORKS_INT32) main_ &= ~kFloats;
    if (letter == 'V' && code == ANEURALNETWORKS_FLOAT32)
      main_ = Only(ANEURALNETWORKS_TENSOR_FLOAT32);
    if (letter == 'V' && code == ANEURALNETWORKS_FLOAT16)
      main_ = Only(ANEURALNETWORKS_TENSOR_FLOAT16);
  }

  bool Fits(char letter, const OperandType& type) const {
    return (Accepted(letter) & Only(type.code())) != 0;
  }

  Result<std::vector<Role>> MatchList(std::string_view side, std::string_view letters,
                                      OperandTypes operands) {
    std::vector<Role> roles;
    for (size_t at = 0; at < letters.size(); ++at) {
      const char letter = letters[at];
      const bool ended = roles.size() == operands.size();
      if (letter == ';' && ended) break;
      if (std::string_view(" ;?*").find(letter) != std::string_view::npos) continue;
      if (ended) return Invalid("{} {}s are too few", operands.size(), side);
      const char suffix = at + 1 < letters.size() ? letters[at + 1] : ' ';
      do {
        const OperandType& type = *operands[roles.size()];
        if (!Fits(letter, type)) {
          return Invalid("{} {} is {}, not {}", side, roles.size(), type.info->name,
                         Describe(Accepted(letter)));
        }
        if (letter == 'T' && std::ssize(type.dims) > max_rank_) {
          return Invalid("{} {} is {}, but its rank may be at most {}", side, roles.size(),
                         type.ToString(), max_rank_);
        }
        Learn(letter, type.code());
        roles.push_back({suffix == '?', !type.info->is_tensor && letter != 'V', letter == 'i'});
        ++matched_;
      } while (suffix == '*' && roles.size() < operands.size() &&
               Fits(letter, *operands[roles.size()]));
    }
    if (roles.size() == operands.size()) return roles;
    return Invalid("{} {} of {} is not expected", side, roles.size(),
                   operands[roles.size()]->info->name);
  }

  TypeSet main_;
  TypeSet other_;
  int max_rank_;
  size_t matched_ = 0;
};

}  // namespace

Result<std::vector<Role>> Match(const Signature& signature, OperandTypes inputs,
                                OperandTypes outputs) {
  // The alternative that gets furthest is the one that was meant.
  Result<std::vector<Role>> best;
  size_t furthest = 0;
  for (size_t start = 0; start < signature.pattern.size();) {
    const size_t end = std::min(signature.pattern.find('|', start), signature.pattern.size());
    Matcher matcher(signature);
    auto result = matcher.Run(signature.pattern.substr(start, end - start), inputs, outputs);
    if (result) return result;
    if (start == 0 || matcher.matched() > furthest) best = std::move(result);
    furthest = std::max(furthest, matcher.matched());
    start = end + 1;
  }
  return best;
}

}  // namespace nnferry::nnapi
