#pragma once

#include <regraft/export.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace regraft {

/// One mistake in a rules or pipeline file.
struct Diagnostic {
  std::string file;
  int line = 0;    ///< From 1.
  int column = 0;  ///< From 1, in characters.
  std::string message;
  std::string rendered;  ///< All of the above, with the source line and a caret, ready to print.
};

/// Bad input or a failed run. `what()` names the file, the place and the cause.
class REGRAFT_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::vector<Diagnostic> diagnostics = {})
      : std::runtime_error(message), diagnostics_(std::move(diagnostics)) {}

  /// Each mistake by itself, where the cause lies in text files.
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace regraft
