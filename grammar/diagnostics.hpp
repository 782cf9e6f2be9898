#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "grammar/source.hpp"

namespace regraft::syntax {

struct Diagnostic {
  std::string file;
  int line = 0;
  int column = 0;
  std::string message;
  std::string rendered;  ///< With the place, the source line and a caret.
};

/// `label` is a word such as "error". `span` lies in the source's text.
Diagnostic diagnose(const Source& source, std::string_view span, std::string_view label, std::string message);

/// Collects errors, so that one run can report them all.
class Diagnostics {
 public:
  /// `span` lies in the source's text. A second error at the same place is dropped.
  void error(const Source& source, std::string_view span, std::string message);

  [[nodiscard]] bool empty() const { return errors_.empty(); }
  /// By file and place.
  [[nodiscard]] std::vector<Diagnostic> sorted() const;

 private:
  std::vector<Diagnostic> errors_;
  std::set<const char*> places_;
};

/// `file:line` of a span.
std::string place_of(const Source& source, std::string_view span);

/// "; did you mean `x`?" for the candidate that `name` is a likely misspelling of, or else nothing.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace regraft::syntax
