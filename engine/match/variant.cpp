#include "engine/match/variant.hpp"

#include <fmt/format.h>

#include <regraft/error.hpp>

#include "grammar/diagnostics.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kMostVariants = 4096;
// Nested named patterns multiply their variants. An argument with more than this many stays out of the product.
constexpr size_t kMostInlinedVariants = 4;
// Each variant has a copy of them all.
constexpr size_t kMostChecks = 4096;

struct TooManyVariants {};
struct TooManyChecks {};

template <class Item>
void append_to_all(Variants& variants, std::vector<Item> Variant::* member, const Item& item) {
  for (Variant& variant : variants) (variant.*member).push_back(item);
}

void join(Variants& all, Variants more) {
  if (all.size() + more.size() > kMostVariants) throw TooManyVariants();
  std::ranges::move(more, std::back_inserter(all));
}

const Capture* capture_of(const Variant& variant, Slot slot) {
  const auto found = std::ranges::find(variant.captures, slot, &Capture::slot);
  return found == variant.captures.end() ? nullptr : &*found;
}

bool is_commutative(const Declaration* declaration) { return declaration->behaviour.is_commutative; }

bool may_swap(const NodePattern& node) {
  return node.operands.size() == 2 && !node.operands[1].is_variadic &&
         std::ranges::any_of(node.candidates, is_commutative);
}

size_t count_variants(const Pattern& pattern) {
  size_t count = 1;
  const auto multiply = [&](size_t factor) { count = std::min(count * factor, kMostVariants); };
  if (const auto* node = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content)) {
    if (may_swap(**node)) multiply(2);
    for (const Pattern& operand : (*node)->operands) multiply(count_variants(operand));
  } else if (const auto* call = std::get_if<std::shared_ptr<PatternCall>>(&pattern.content)) {
    count = 0;
    for (const Arm& arm : (*call)->arms) count += count_variants(arm.pattern);
    for (const auto& [parameter, argument] : (*call)->arguments) {
      if (const size_t own = count_variants(argument); own <= kMostInlinedVariants) multiply(own);
    }
  }
  return count;
}

/// Each function extends the variants that it is given by one part of a pattern, which may multiply them.
class Lowering {
 public:
  explicit Lowering(TestTable& tests) : tests_(tests) {}

  void lower(std::span<const Arm> arms, std::span<const Line> lines, Place place, Variants& variants) {
    Variants all;
    for (const Arm& arm : arms) {
      Variants own = &arm == &arms.back() ? std::exchange(variants, {}) : variants;
      lower(arm.pattern, place, own);
      lower(arm.lines, own);
      join(all, std::move(own));
    }
    variants = std::move(all);
    lower(lines, variants);
  }

 private:
  void require(Test test, Datum expected, std::string_view span, Variants& variants) {
    const auto is_full = [](const Variant& variant) { return variant.checks.size() >= kMostChecks; };
    if (std::ranges::any_of(variants, is_full)) throw TooManyChecks();
    append_to_all(variants, &Variant::checks, {tests_.intern(std::move(test)), std::move(expected), span});
  }

  static void capture(const Capture& captured, Variants& variants) {
    append_to_all(variants, &Variant::captures, captured);
  }

  void lower(const Pattern& pattern, Place place, Variants& variants) {
    place.is_shared = place.is_shared || pattern.is_shared;
    for (const Slot name : pattern.names) capture({Capture::Form::value, name, place}, variants);
    if (pattern.is_constant) require({Test::Form::is_constant, place.path}, true, pattern.span, variants);
    if (const Datum* literal = std::get_if<Datum>(&pattern.content)) {
      require({.form = Test::Form::holds, .path = place.path, .literal = *literal}, true, pattern.span, variants);
    } else if (const auto* node = std::get_if<std::shared_ptr<NodePattern>>(&pattern.content)) {
      lower(**node, place, variants);
    } else if (const auto* call = std::get_if<std::shared_ptr<PatternCall>>(&pattern.content)) {
      lower((*call)->inputs, variants);
      lower((*call)->arms, (*call)->lines, place, variants);
      for (const auto& [parameter, argument] : (*call)->arguments) lower_argument(parameter, argument, variants);
    }
  }

  void lower(const NodePattern& node, Place place, Variants& variants) {
    lower_outline(node, place, variants);
    std::vector<const Declaration*> commutative;
    if (may_swap(node)) std::ranges::copy_if(node.candidates, std::back_inserter(commutative), is_commutative);
    Variants swapped = commutative.empty() ? Variants() : variants;
    lower_operands(node, node.candidates, place, false, variants);
    if (swapped.empty()) return;
    lower_operands(node, commutative, place, true, swapped);
    join(variants, std::move(swapped));
  }

  /// All but the operator and the operands.
  void lower_outline(const NodePattern& node, Place place, Variants& variants) {
    for (Variant& variant : variants) {
      variant.nodes.push_back(place);
      variant.depth = std::max(variant.depth, tests_[place.path].depth + 1);
      if (variant.root == nullptr && place.path == TestTable::kSubject) variant.root = &node;
    }
    require({.form = Test::Form::is_covered, .path = place.path, .coverage = Coverage(node)}, true, node.span,
            variants);
    for (uint32_t position = 0; position < node.attributes.size(); ++position) {
      const AttributePattern& attribute = node.attributes[position];
      if (const Datum* literal = std::get_if<Datum>(&attribute.content)) {
        require({.form = Test::Form::attribute, .path = place.path, .name = attribute.name}, *literal, attribute.span,
                variants);
      } else if (const Slot* slot = std::get_if<Slot>(&attribute.content)) {
        capture({Capture::Form::attribute, *slot, place, position, &node}, variants);
      }
    }
    if (node.other_attributes)
      capture({Capture::Form::other_attributes, *node.other_attributes, place, 0, &node}, variants);
    if (node.results.all) capture({Capture::Form::results, *node.results.all, place}, variants);
    for (uint32_t position = 0; position < node.results.named.size(); ++position) {
      capture({Capture::Form::result, node.results.named[position], place, position}, variants);
    }
  }

  void lower_operands(const NodePattern& node, std::span<const Declaration* const> candidates, Place place,
                      bool is_swapped, Variants& variants) {
    require_operator(candidates, place.path, node.span, variants);
    for (uint32_t written = 0; written < node.operands.size(); ++written) {
      const Pattern& operand = node.operands[written];
      const uint32_t position = is_swapped ? 1 - written : written;
      if (operand.is_variadic) {
        for (const Slot name : operand.names) capture({Capture::Form::operands_from, name, place, position}, variants);
        continue;
      }
      const PathId path = tests_.path(place.path, position);
      const bool is_always_there = std::ranges::all_of(candidates, [&](const Declaration* each) {
        const OperandDeclaration* declared = each->operand(position);
        return declared != nullptr && declared->arity == Arity::required && declared->versions.since == 0 &&
               declared->versions.until == Versions().until;
      });
      if (!operand.is_optional && !is_always_there)
        require({Test::Form::is_present, path}, true, operand.span, variants);
      lower(operand, {path, place.is_shared}, variants);
    }
  }

  void require_operator(std::span<const Declaration* const> candidates, PathId path, std::string_view span,
                        Variants& variants) {
    std::vector<uint32_t> declarations;
    declarations.reserve(candidates.size());
    for (const Declaration* candidate : candidates) declarations.push_back(candidate->index);
    std::ranges::sort(declarations);
    declarations.erase(std::ranges::unique(declarations).begin(), declarations.end());
    require({Test::Form::is_among, path, std::move(declarations)}, true, span, variants);
  }

  /// Where a parameter names an operand, a small argument goes on from there. Any other is matched by itself, later.
  void lower_argument(Slot parameter, const Pattern& argument, Variants& variants) {
    const auto source_of = [&](const Variant& variant) {
      const Capture* captured = capture_of(variant, parameter);
      return captured != nullptr ? std::pair(captured->form == Capture::Form::value, captured->place)
                                 : std::pair(false, Place());
    };
    const bool is_small = count_variants(argument) <= kMostInlinedVariants;
    Variants all;
    for (auto first = variants.begin(); first != variants.end();) {
      const auto source = source_of(*first);
      const auto last =
          std::find_if(first, variants.end(), [&](const Variant& each) { return source_of(each) != source; });
      Variants own(std::make_move_iterator(std::exchange(first, last)), std::make_move_iterator(last));
      if (source.first && is_small) {
        lower_whole(argument, source.second, own);
      } else if (!argument.is_constant && argument.content.index() == 0) {
        for (const Slot name : argument.names)
          append_to_all(own, &Variant::actions, {.source = parameter, .target = name});
      } else {
        const Place place{TestTable::kSubject, source.second.is_shared, source.second.is_root};
        add_action({.variants = lower_apart(argument, place), .source = parameter}, own);
      }
      join(all, std::move(own));
    }
    variants = std::move(all);
  }

  void lower_whole(const Pattern& argument, Place place, Variants& variants) {
    if (argument.is_constant && !argument.is_optional)
      require({Test::Form::is_present, place.path}, true, argument.span, variants);
    lower(argument, place, variants);
  }

  void lower(std::span<const Line> lines, Variants& variants) {
    for (const Line& line : lines) {
      if (line.gathering == nullptr) {
        append_to_all(variants, &Variant::actions, {&line});
        continue;
      }
      const bool is_of_readers = line.form == Line::Form::each_reader;
      const auto is_shared = [&](const Variant& variant) {
        const Capture* operands = capture_of(variant, line.value.slot);
        return operands != nullptr && operands->place.is_shared;
      };
      const Place place{.is_shared = !is_of_readers && std::ranges::all_of(variants, is_shared),
                        .is_root = is_of_readers};
      Variants inner(1);
      lower({&line.gathering->arm, 1}, {}, place, inner);
      add_action({&line, std::make_shared<const Variants>(std::move(inner))}, variants);
    }
  }

  /// Each arm and operand order of its pattern comes to the same argument again.
  std::shared_ptr<const Variants> lower_apart(const Pattern& argument, Place place) {
    auto& lowered = apart_[{&argument, place.is_shared, place.is_root}];
    if (lowered == nullptr) {
      Variants inner(1);
      lower_whole(argument, place, inner);
      lowered = std::make_shared<const Variants>(std::move(inner));
    }
    return lowered;
  }

  static void add_action(const Action& action, Variants& variants) {
    const Variants& inner = *action.variants;
    const uint32_t depth = std::ranges::max_element(inner, {}, &Variant::depth)->depth;
    for (Variant& variant : variants) variant.depth += depth;
    for (const Capture& captured : inner.front().captures)
      capture({Capture::Form::by_action, captured.slot, captured.place}, variants);
    append_to_all(variants, &Variant::actions, action);
  }

  TestTable& tests_;
  std::map<std::tuple<const Pattern*, bool, bool>, std::shared_ptr<const Variants>> apart_;
};

}  // namespace

PatternBook::PatternBook(const Program& program) {
  Lowering lowering(tests_);
  const auto lower = [&](std::span<const Arm> arms, std::span<const Line> lines, Place place, const Origin& origin) {
    Variants variants(1);
    try {
      lowering.lower(arms, lines, place, variants);
    } catch (const TooManyVariants&) {
      throw Error(fmt::format("{}: `{}` can match in over {} ways; split it, or move a part into a fact",
                              place_of(*origin.source, origin.span), origin.span, kMostVariants));
    } catch (const TooManyChecks&) {
      throw Error(fmt::format("{}: `{}` checks over {} things in one match; gather operands with `each`",
                              place_of(*origin.source, origin.span), origin.span, kMostChecks));
    }
    return variants;
  };
  for (const Fact& fact : program.facts) facts_[&fact] = lower(fact.arms, fact.lines, {.is_shared = true}, fact.origin);
  const auto add = [&](const Rule& rule, Place place) {
    Variants& variants = rules_[&rule] = lower({&rule.arm, 1}, {}, place, rule.origin);
    std::erase_if(variants, [](const Variant& variant) { return variant.root == nullptr; });
  };
  for (const Rule& rule : program.rules) add(rule, {.is_root = true});
  for (const Search& search : program.forbidden) add(search.rule, {.is_shared = true});
  for (const Search& search : program.changed) add(search.rule, {.is_shared = true});
  if (program.query) add(program.query->rule, {.is_shared = true});
}

}  // namespace regraft::engine
