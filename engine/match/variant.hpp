#pragma once

#include "engine/match/keys.hpp"

namespace regraft::engine {

struct Check {
  TestId test;
  Datum expected;
  std::string_view span;
};

inline bool is_expected(const Datum& answer, const Check& check) {
  return check.expected.is<bool>() ? answer.is<bool>() && answer.as<bool>() == check.expected.as<bool>()
                                   : answer == check.expected;
}

/// A place in a pattern.
struct Place {
  PathId path = TestTable::kSubject;
  bool is_shared = false;  ///< Others may read what is matched here and beneath.
  bool is_root = false;    ///< Others may read what is matched here.

  bool operator==(const Place&) const = default;
};

/// How a variable gets its value from a place, or from the node that makes it.
struct Capture {
  enum class Form : uint8_t { value, operands_from, attribute, other_attributes, result, results, by_action };

  Form form = Form::value;
  Slot slot = 0;
  Place place;
  uint32_t position = 0;  ///< Among the node's operands or results, or the pattern's attributes.
  const NodePattern* pattern = nullptr;
};

struct Variant;
using Variants = std::vector<Variant>;

/// What is left to do once the structure has matched: a line, or else a match or copy of a computed value.
struct Action {
  const Line* line = nullptr;
  std::shared_ptr<const Variants> variants;  ///< Of the line's gathering, or to match against `source`.
  Slot source = 0;
  Slot target = 0;
};

/// One way for a pattern to match, with a choice made at each arm and each commutative operator.
struct Variant {
  std::vector<Check> checks;
  std::vector<Capture> captures;
  std::vector<Action> actions;
  std::vector<Place> nodes;
  const NodePattern* root = nullptr;  ///< Null where the subject need not be a node.
  uint32_t depth = 0;                 ///< How many nodes deep it looks, not counting facts.
};

/// The variants of all rules, searches and facts of a program, over one table of tests.
class PatternBook {
 public:
  /// Throws an Error for a rule that has too many variants.
  explicit PatternBook(const Program& program);

  [[nodiscard]] const TestTable& tests() const { return tests_; }
  /// In the order in which they are tried.
  const Variants& operator[](const Rule& rule) const { return rules_.at(&rule); }
  const Variants& operator[](const Fact& fact) const { return facts_.at(&fact); }

 private:
  TestTable tests_;
  boost::unordered_flat_map<const Rule*, Variants> rules_;
  boost::unordered_flat_map<const Fact*, Variants> facts_;
};

}  // namespace regraft::engine
