#pragma once

#include <map>

#include "engine/language/program.hpp"

namespace regraft::engine::verify {

/// What the variants for one rule are made of, as read from the rule and from the declarations.
class Vocabulary {
 public:
  Vocabulary(const Program& program, const Rule& rule);

  /// The operators that each node of the rule's patterns and facts may have.
  [[nodiscard]] const std::vector<std::vector<const OperatorFamily*>>& alternatives() const { return alternatives_; }
  /// Those with the same traits, or with no traits the same operands, that can be evaluated.
  [[nodiscard]] std::vector<const OperatorFamily*> relatives(const Declaration& declaration) const;
  /// All values of an attribute that is a flag or a mode. Empty for any other.
  const List& choices(const Declaration& declaration, const AttributeDeclaration& attribute);

 private:
  void collect(const Pattern& pattern);
  void collect(std::span<const Arm> arms);
  void collect(std::span<const Line> lines);
  void collect(const Expression& expression);

  const Program& program_;
  std::vector<std::vector<const OperatorFamily*>> alternatives_;
  std::vector<const void*> visited_;  ///< Functions and facts.
  std::map<const AttributeDeclaration*, List> choices_;
};

}  // namespace regraft::engine::verify
