// Spirit X3 directives that build a Tree on a stack, so that the grammar needs no attributes and reads like BNF.
#pragma once

#include <boost/spirit/home/x3.hpp>
#include <cctype>
#include <iterator>
#include <string>

#include "grammar/tree.hpp"

namespace regraft::syntax {

// NOLINTBEGIN(misc-use-internal-linkage): this is a header, although its name keeps it among the sources.
namespace x3 = boost::spirit::x3;

using Position = const char*;

/// Bounds the recursion of the parser, and of all that later walks a Tree.
inline constexpr uint16_t kDeepestNesting = 128;

struct TooDeep {
  Position where;
};

struct Builder {
  Forest forest;
  std::vector<Tree> stack;
  Position token_end = nullptr;  ///< Before the blanks that follow the last token.
  uint16_t depth = 0;

  /// Makes one tree of all from `first_child` on.
  void reduce(Form form, size_t first_child, Position begin) {
    const auto first = stack.begin() + static_cast<std::ptrdiff_t>(first_child);
    Tree tree{.form = form, .text = {begin, std::max(begin, token_end)}, .children = forest.keep({first, stack.end()})};
    for (const Tree& child : tree.children) tree.height = std::max<uint16_t>(tree.height, child.height + 1);
    if (tree.height > 2 * kDeepestNesting) throw TooDeep{begin};
    stack.erase(first, stack.end());
    stack.push_back(tree);
  }
};

inline void skip_blanks(Position& first, Position last) {
  while (first != last && (*first == '#' || *first == ' ' || (*first >= '\t' && *first <= '\r'))) {
    first = *first == '#' ? std::find(first, last, '\n') : first + 1;
  }
}

/// Runs its subject through `Action`, which has the builder at hand. The label names it in "expected ..." errors.
template <class Subject, class Action>
struct Directive : x3::parser<Directive<Subject, Action>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;  // NOLINT(readability-identifier-naming): X3's name.

  Subject subject;
  Action action;
  const char* label;

  template <class Context, class RuleContext, class Attribute>
  bool parse(Position& first, const Position& last, const Context& context, RuleContext& rule_context,
             Attribute& /*attribute*/) const {
    const auto run_subject = [&] { return subject.parse(first, last, context, rule_context, x3::unused); };
    return action(x3::get<Builder>(context), first, last, run_subject);
  }
};

template <class Subject, class Action>
auto directive(const char* label, const Subject& subject, Action action) {
  return Directive<std::decay_t<decltype(x3::as_parser(subject))>, Action>{{}, x3::as_parser(subject), action, label};
}

/// Characters with no blanks among them, and then any blanks and comments.
auto token(const char* label, const auto& characters) {
  return directive(label, x3::as_parser(characters),
                   [](Builder& builder, Position& first, Position last, const auto& run) {
                     if (!run()) return false;
                     builder.token_end = first;
                     skip_blanks(first, last);
                     return true;
                   });
}

/// A tree whose children are the last `adopted` trees and those that the subject makes.
auto reducing(Form form, size_t adopted, const auto& subject) {
  return directive(nullptr, subject, [=](Builder& builder, Position& first, Position /*last*/, const auto& run) {
    const size_t height = builder.stack.size();
    const Position begin = first;
    const Position token_end = builder.token_end;
    if (run()) {
      builder.reduce(form, height - adopted, adopted > 0 ? builder.stack[height - adopted].text.data() : begin);
      return true;
    }
    builder.stack.resize(height);
    builder.token_end = token_end;
    return false;
  });
}

auto tree(Form form, const auto& subject) { return reducing(form, 0, subject); }
/// For postfix and infix forms: the tree before the subject becomes the first child.
auto wrap(Form form, const auto& subject) { return reducing(form, 1, subject); }

auto labelled(const char* label, const auto& subject) {
  return directive(label, subject, [](Builder&, Position&, Position, const auto& run) { return run(); });
}

/// Matches only with no blank before it.
auto adjacent(const auto& subject) {
  return directive(nullptr, subject, [](Builder& builder, Position& first, Position, const auto& run) {
    return first == builder.token_end && run();
  });
}

auto nested(const auto& subject) {
  return directive(nullptr, subject, [](Builder& builder, Position& first, Position, const auto& run) {
    if (++builder.depth > kDeepestNesting) throw TooDeep{first};
    const bool matched = run();
    --builder.depth;
    return matched;
  });
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace regraft::syntax

template <class Subject, class Action>
struct boost::spirit::x3::get_info<regraft::syntax::Directive<Subject, Action>> {
  using result_type = std::string;
  std::string operator()(const regraft::syntax::Directive<Subject, Action>& directive) const {
    return directive.label != nullptr ? directive.label : what(directive.subject);
  }
};
