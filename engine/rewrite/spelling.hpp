#pragma once

#include "engine/language/declaration.hpp"
#include "engine/language/evaluator.hpp"

namespace regraft::engine {

struct Spelling {
  List operands;                      ///< `none` for one that is omitted, and none of those at the end.
  std::vector<Attribute> attributes;  ///< Their names lie in the declaration.
  std::vector<Attribute> implied;     ///< Those that this version lacks, which must therefore be at their defaults.
  std::vector<Attribute> inherited;   ///< Defaults of another node, which must be spelled if this one's differ.
};

/// A node as one version of its operator has it: a parameter may be an operand in one, and an attribute in another.
/// It declines what that version cannot say.
Spelling spell(const Knowledge& known, const NodeRequest& request, const Declaration& declaration, int version);

}  // namespace regraft::engine
