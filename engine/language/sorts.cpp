#include "engine/language/sorts.hpp"

#include <algorithm>
#include <array>

namespace regraft::engine {
namespace {

bool is_numeric(Kind kind) { return kind == Kind::integer || kind == Kind::real || kind == Kind::boolean; }

/// Whether it may be one item or a list.
bool has_open_depth(Sort sort) { return sort == kAnything || sort == kTensor; }

Sort itemwise_sort(Kind kind, std::span<const Sort> arguments) {
  const uint8_t depth = std::ranges::max(arguments, {}, &Sort::depth).depth;
  if (depth == 0 && std::ranges::any_of(arguments, has_open_depth)) return kAnything;
  const auto any_is = [&](Kind wanted) { return std::ranges::count(arguments, wanted, &Sort::kind) > 0; };
  if (kind != Kind::any || any_is(Kind::any) || any_is(Kind::tensor)) return {kind, depth};
  return {any_is(Kind::real) ? Kind::real : Kind::integer, depth};
}

}  // namespace

Sort sort_of(const Datum& literal) {
  if (literal.is<bool>()) return kBoolean;
  if (literal.is<int64_t>() || literal.is<Dim>()) return kInteger;
  if (literal.is<double>()) return kReal;
  if (literal.is<std::string>()) return kString;
  return literal.is<ElementType>() ? kElementType : kAnything;
}

Sort common_sort(Sort a, Sort b) {
  if (a == b) return a;
  return {Kind::any, std::min(a.depth, b.depth)};
}

bool could_be(Sort given, Sort wanted) {
  if (given == kAnything || wanted == kAnything) return true;
  if (given == kTensor && (is_numeric(wanted.kind) || wanted.kind == Kind::any)) return wanted.depth <= 1;
  if (wanted == kTensor && given.depth <= 1 && (is_numeric(given.kind) || given.kind == Kind::any)) return true;
  if (given.depth > 0 && wanted.depth > 0) return could_be(given.item(), wanted.item());
  return given == wanted || (given == kInteger && wanted == kReal);
}

bool could_be(Sort given, Takes wanted) {
  if (given == kAnything) return true;
  const bool is_open = given.kind == Kind::any || given.kind == Kind::tensor;
  switch (wanted) {
    case Takes::anything: return true;
    case Takes::numbers: return is_open || is_numeric(given.kind);
    case Takes::list: return given.depth > 0 || given == kTensor;
    case Takes::condition: return is_open || given.kind == Kind::boolean;
    case Takes::tensor: return given == kTensor || given == kTensorType;
    case Takes::element_type: return given == kElementType;
    case Takes::body: return given == kBody;
  }
  return false;
}

std::string_view describe(Takes takes) {
  constexpr std::array kWords{"anything", "numbers", "a list", "a condition", "a tensor", "an element type", "a body"};
  return kWords.at(static_cast<size_t>(takes));
}

Sort result_sort(const Builtin& builtin, std::span<const Sort> arguments) {
  if (builtin.gives == Gives::stated || arguments.empty()) return builtin.sort;
  const Sort first = arguments.front();
  if (builtin.gives == Gives::first) return first == kTensor ? kAnything : first;
  if (builtin.gives == Gives::repeated) return first.list();
  if (builtin.gives == Gives::item && arguments.size() == 1) return is_numeric(first.kind) ? first.item() : kAnything;
  return itemwise_sort(builtin.sort.kind, arguments);
}

}  // namespace regraft::engine
