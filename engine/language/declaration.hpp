#pragma once

#include <limits>
#include <optional>
#include <string>

#include "engine/language/expression.hpp"

namespace regraft::engine {

struct Versions {
  int since = 0;
  int until = std::numeric_limits<int>::max();  ///< Excluded.

  [[nodiscard]] bool contain(int version) const { return since <= version && version < until; }
};

enum class Arity : uint8_t { required, optional, variadic };

struct OperandDeclaration {
  std::string_view name;
  Arity arity = Arity::required;
  ElementType literal_type = ElementType::unknown;
  Versions versions;
  std::optional<size_t> twin;  ///< The attribute that stands for it in other versions.
};

struct AttributeDeclaration {
  std::string_view name;
  Sort sort;
  bool is_required = false;
  bool is_fixed = false;  ///< The declaration covers only nodes where it equals `fallback`.
  Expression fallback;    ///< `none` where there is no default.
  Versions versions;
  std::optional<size_t> twin;  ///< The operand that stands for it in other versions.
};

/// The traits that the engine itself acts on.
struct Behaviour {
  bool is_pure = false;
  bool is_random = false;
  bool has_effect = false;
  bool is_never_folded = false;
  bool is_commutative = false;
  bool is_identity = false;
  bool rearranges = false;
  bool magnifies_rounding = false;
  bool truncates = false;
};

/// How results follow from a frame of the operands, the attributes, `operator` and `result_count`, in that order.
struct Formulas {
  std::vector<Line> lines;
  std::optional<Expression> type;
  std::vector<Expression> values;
  size_t frame_size = 0;
};

struct Declaration {
  const OperatorFamily* family = nullptr;
  size_t index = 0;  ///< Among all of its program.
  Versions versions;
  std::vector<OperandDeclaration> operands;
  std::vector<AttributeDeclaration> attributes;
  std::vector<std::string_view> traits;
  Behaviour behaviour;
  std::shared_ptr<const Formulas> formulas;

  /// Null past the last one, unless that is variadic.
  [[nodiscard]] const OperandDeclaration* operand(size_t position) const {
    if (position < operands.size()) return &operands[position];
    return !operands.empty() && operands.back().arity == Arity::variadic ? &operands.back() : nullptr;
  }
  /// Null if there is none of that name.
  [[nodiscard]] const AttributeDeclaration* attribute(std::string_view name) const;
  [[nodiscard]] size_t operator_slot() const { return operands.size() + attributes.size(); }
  [[nodiscard]] size_t result_count_slot() const { return operator_slot() + 1; }
};

/// All versions of one operator.
struct OperatorFamily {
  std::string_view qualified_name;
  std::string_view domain;
  std::string_view name;
  Datum name_in_rules;
  std::vector<Declaration> declarations;  ///< Oldest first.

  /// Null if none covers it.
  [[nodiscard]] const Declaration* at_version(int version) const;
};

}  // namespace regraft::engine
