#pragma once

#include <deque>
#include <map>
#include <set>

#include "engine/language/declaration.hpp"
#include "engine/language/pattern.hpp"
#include "grammar/source.hpp"

namespace regraft::engine {

/// Where a definition stands, for messages.
struct Origin {
  const syntax::Source* source = nullptr;
  std::string_view span;
  bool is_built_in = false;
};

struct Rule {
  std::string_view name;
  Origin origin;
  std::string_view phase;  ///< Empty for every phase.
  int64_t priority = 0;
  bool rounds = false;  ///< It may change how floats round.
  bool grows = false;   ///< The size budget does not hold it back.
  int upgrade = 0;      ///< The opset that it lifts nodes to, from the one before. Zero outside an `upgrade` block.
  Arm arm;
  std::optional<Expression> replaced;  ///< In place of the root's results.
  Expression replacement;
  size_t frame_size = 0;
};

/// A pattern that is looked for, and not replaced.
struct Search {
  Rule rule;  ///< With no name and no replacement.
  std::vector<std::pair<std::string_view, Slot>> variables;
};

struct Fact {
  Origin origin;
  std::vector<Arm> arms;
  std::vector<Line> lines;
  size_t frame_size = 0;
};

struct RuleTest {
  std::string title;
  Origin origin;
  const Rule* rule = nullptr;
  std::optional<int> opset;
  std::shared_ptr<const GraphLiteral> given;
  std::shared_ptr<const GraphLiteral> expected;  ///< Null where the rule must not fire.
  size_t frame_size = 0;
  std::string_view expected_span;  ///< With its braces.
};

/// All checked definitions for one dialect. Its parts point to each other, so it stays where it is.
struct Program {
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() = default;

  std::string dialect;
  std::optional<int> newest_opset;
  std::deque<syntax::Source> sources;
  std::map<std::string_view, OperatorFamily> operators;  ///< By qualified name.
  size_t declaration_count = 0;
  const OperatorFamily* identity = nullptr;
  std::deque<Function> functions;
  std::deque<Fact> facts;
  std::deque<Rule> rules;  ///< Users' first, each file's in its own order.
  std::vector<RuleTest> tests;
  std::deque<Search> forbidden;
  std::deque<Search> changed;  ///< What `upgrade` blocks forbid, as it means something else in their opset.
  std::optional<Search> query;
  std::set<std::pair<const char*, std::string_view>> unused_variables;  ///< In users' files, by place.
};

}  // namespace regraft::engine
