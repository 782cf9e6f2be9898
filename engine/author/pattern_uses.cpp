#include "engine/author/pattern_uses.hpp"

#include <functional>

namespace regraft::engine {
namespace {

class UseFinder {
 public:
  explicit UseFinder(std::string_view span) : span_(span) {}

  void search(const Arm& arm) {
    search(arm.pattern);
    search(arm.lines);
  }

  std::vector<std::string_view> uses;

 private:
  void look_at(std::string_view text) {
    const std::less<> precedes;
    is_found_ =
        is_found_ || (!precedes(span_.data(), text.data()) && precedes(span_.data(), text.data() + text.size()));
  }

  void search(const std::vector<Line>& lines) {
    for (const Line& line : lines) {
      look_at(line.span);
      if (line.gathering) search(line.gathering->arm);
    }
  }

  void search(const Pattern& pattern) {
    look_at(pattern.span);
    if (const auto* node = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content)) {
      for (const Pattern& operand : (*node)->operands) search(operand);
    } else if (const auto* call = std::get_if<std::shared_ptr<PatternCall>>(&pattern.content)) {
      UseFinder inner(span_);
      for (const Arm& arm : (*call)->arms) inner.search(arm);
      inner.search((*call)->lines);
      if (inner.is_found_ || !inner.uses.empty()) uses.push_back(pattern.span);
      for (const auto& [parameter, argument] : (*call)->arguments) search(argument);
    }
  }

  std::string_view span_;
  bool is_found_ = false;
};

}  // namespace

std::vector<std::string_view> uses_around(const Arm& arm, std::string_view span) {
  UseFinder finder(span);
  finder.search(arm);
  return finder.uses;
}

}  // namespace regraft::engine
