#pragma once

#include <optional>

#include "engine/language/expression.hpp"

// Checked patterns. A variable is bound in one place only: a repeated one has become a second slot and a guard.
namespace regraft::engine {

struct Declaration;
struct NodePattern;
struct PatternCall;

/// What one operand, or one argument of a named pattern, must be.
struct Pattern {
  bool is_optional = false;
  bool is_variadic = false;
  bool is_constant = false;
  bool is_shared = false;
  std::vector<Slot> names;
  std::variant<std::monostate, Datum, std::shared_ptr<NodePattern>, std::shared_ptr<PatternCall>> content;
  std::string_view span;
};

struct AttributePattern {
  std::string_view name;
  std::variant<std::monostate, Datum, Slot> content;
  std::string_view span;
};

/// The results of a node that a pattern speaks of.
struct ResultsPattern {
  std::vector<Slot> named;
  std::optional<Slot> all;
};

struct NodePattern {
  std::vector<const Declaration*> candidates;
  std::vector<Pattern> operands;
  std::vector<AttributePattern> attributes;
  bool allows_other_attributes = false;
  std::optional<Slot> other_attributes;
  ResultsPattern results;
  bool is_partial = false;  ///< What it leaves unsaid may be anything.
  std::string_view span;    ///< Of its operators.
};

struct Arm {
  Pattern pattern;
  std::vector<Line> lines;
};

/// One use of a named pattern, with slots of its own in the frame of its user.
struct PatternCall {
  std::vector<Line> inputs;  ///< They bind the parameters that the pattern reads and does not bind.
  std::vector<Arm> arms;
  std::vector<Line> lines;
  std::vector<std::pair<Slot, Pattern>> arguments;  ///< Each with the slot of its parameter.
};

/// The repeated part of `each` or `each reader`.
struct Gathering {
  Arm arm;
  std::vector<Slot> collected;  ///< They hold one item while the arm runs, and the list of all afterwards.
  std::optional<Expression> key;
};

}  // namespace regraft::engine
