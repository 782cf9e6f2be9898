#pragma once

#include "engine/language/evaluator.hpp"

namespace regraft::engine {

/// What stands in a rule's way.
struct Finding {
  std::string_view span;
  std::string message;
  std::string_view call;  ///< The outermost one, where the span lies in a `fn`.
};

/// Says which part of an expression fails or is not true, and what its parts are worth.
class Blame {
 public:
  /// Says where a variable of the frame has its value from, as in " at Pad p", or nothing.
  using Provenance = std::function<std::string(Slot)>;

  Blame(const Knowledge& known, Evaluator& evaluator, Frame& frame, Provenance provenance = {})
      : known_(known), evaluator_(evaluator), frame_(frame), provenance_(std::move(provenance)) {}

  Finding find(const Line& line);
  Finding find(const Expression& expression);

 private:
  std::optional<Datum> value_of(const Expression& expression) { return evaluator_.evaluate(expression, frame_); }
  Truth truth_of(const Expression& expression);
  const Expression* failing_part(const Expression& expression);
  const Expression* untrue_part(const Expression& conjunction);
  std::optional<Finding> within_function(const Expression& call);

  void add_evidence(const Expression& expression, bool needs_contents = false);
  void add_evidence_of_parts(const Expression& expression, const std::optional<Datum>& value);
  std::string statement(const Expression& expression, const Datum& value);

  const Knowledge& known_;
  Evaluator& evaluator_;
  Frame& frame_;
  Provenance provenance_;
  std::vector<std::string> evidence_;
};

/// A span of rule text on one line, in backticks.
std::string cited(std::string_view span);

}  // namespace regraft::engine
