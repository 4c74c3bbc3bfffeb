#pragma once

#include <tuple>
#include <type_traits>

#include "nnferry/export.h"

// A thin library defines each C function as a call through a table in the core library.
namespace nnferry::forward {

template <typename Return, typename... Parameters>
std::tuple<std::type_identity<Return>, std::type_identity<Parameters>...> PartsOf(
    Return (*)(Parameters...));

// Part 0 of a function is its result, and the others are its parameters.
template <typename Function, size_t kIndex>
using Part =
    typename std::tuple_element_t<kIndex, decltype(PartsOf(std::declval<Function*>()))>::type;

}  // namespace nnferry::forward

// NOLINTBEGIN(bugprone-macro-parentheses): these paste declarations together.
#define NNFERRY_EACH_0(each, name)
#define NNFERRY_EACH_1(each, name) each(name, 1)
#define NNFERRY_EACH_2(each, name) NNFERRY_EACH_1(each, name), each(name, 2)
#define NNFERRY_EACH_3(each, name) NNFERRY_EACH_2(each, name), each(name, 3)
#define NNFERRY_EACH_4(each, name) NNFERRY_EACH_3(each, name), each(name, 4)
#define NNFERRY_EACH_5(each, name) NNFERRY_EACH_4(each, name), each(name, 5)
#define NNFERRY_EACH_6(each, name) NNFERRY_EACH_5(each, name), each(name, 6)
#define NNFERRY_EACH_7(each, name) NNFERRY_EACH_6(each, name), each(name, 7)
#define NNFERRY_PARAMETER(name, index) ::nnferry::forward::Part<decltype(name), index> a##index
#define NNFERRY_ARGUMENT(name, index) a##index

// Defines the declared function `name`, of `arity` parameters, as table.member.
#define NNFERRY_FORWARD(table, member, name, arity)                        \
  extern "C" NNFERRY_API ::nnferry::forward::Part<decltype(name), 0> name( \
      NNFERRY_EACH_##arity(NNFERRY_PARAMETER, name)) {                     \
    return table.member(NNFERRY_EACH_##arity(NNFERRY_ARGUMENT, name));     \
  }
// NOLINTEND(bugprone-macro-parentheses)
