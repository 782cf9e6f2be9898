#include "engine/language/checker.hpp"

#include <fmt/format.h>

#include <cctype>

#include "engine/language/builtins.hpp"
#include "engine/language/pattern_checker.hpp"
#include "engine/language/sorts.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

constexpr size_t kDeepestCalls = 32;

}  // namespace

void Checker::check_all() {
  declare_operators();
  needs_.emplace(files_, program_);
  const auto for_each = [&](Form form, auto check) {
    for (const RuleFile& file : files_.all()) {
      for (const Tree& tree : file.forest.trees) {
        const Form own = tree.form == Form::upgrade ? Form::rule : tree.form;
        if (own == form && (form == Form::op || !file.is_only_imported)) (this->*check)(file, tree);
      }
    }
  };
  for_each(Form::op, &Checker::define_operator);
  for_each(Form::rule, &Checker::check_rules);
  for_each(Form::test, &Checker::check_test);
  for_each(Form::forbid, &Checker::check_forbid);
  if (const RuleFile* query = files_.query()) program_.query = search(*query, query->forest.trees.front());
  for (const RuleFile& file : files_.all()) {
    if (file.is_built_in) continue;
    for (const auto& [name, definition] : file.definitions) check_unused(definition);
  }
  check_settings();
}

bool Checker::within(const Definition& definition, const std::function<void()>& work) {
  if (in_progress_.size() >= kDeepestCalls || std::ranges::count(in_progress_, definition.tree) > 0) return false;
  in_progress_.push_back(definition.tree);
  work();
  in_progress_.pop_back();
  return true;
}

const Function* Checker::function(const Definition& definition) {
  const Tree& tree = *definition.tree;
  if (const auto found = functions_.find(&tree); found != functions_.end()) {
    const auto [checked, depth] = found->second;
    if (in_progress_.size() + depth > kDeepestCalls) return nullptr;
    deepest_call_ = std::max(deepest_call_, in_progress_.size() + depth);
    return checked;
  }
  const size_t deepest_before = std::exchange(deepest_call_, in_progress_.size() + 1);
  Function function;
  const bool is_checked = within(definition, [&] {
    Scope scope(function.frame_size);
    ExpressionChecker expressions(*this, *definition.file, scope);
    for (const Tree& parameter : tree[1].children) {
      const Tree* annotation = parameter.find(Form::annotation);
      if (parameter.size() > (annotation != nullptr ? 2 : 1))
        error(*definition.file, parameter.text, "a parameter of a `fn` is a name, and perhaps a sort");
      function.parameters.push_back(annotation != nullptr ? expressions.sort_named((*annotation)[0]) : kAnything);
      expressions.declare(parameter[0], function.parameters.back());
    }
    function.lines = expressions.lines(tree[2]);
    function.result = expressions.check(tree[3]);
    note_unused(*definition.file, scope);
  });
  const size_t depth = deepest_call_ - in_progress_.size();
  deepest_call_ = std::max(deepest_call_, deepest_before);
  if (!is_checked) return nullptr;
  return (functions_[&tree] = {&program_.functions.emplace_back(std::move(function)), depth}).first;
}

const Fact* Checker::fact(const Definition& definition) {
  const Tree& tree = *definition.tree;
  if (const auto found = facts_.find(&tree); found != facts_.end()) return found->second;
  Fact& fact = program_.facts.emplace_back(Fact{{definition.file->source, tree[0].text, definition.file->is_built_in}});
  facts_[&tree] = &fact;
  // A fact is looked into when a rule runs, so it may use the very patterns and functions that ask for it.
  const std::vector<const Tree*> asking = std::exchange(in_progress_, std::vector<const Tree*>(in_progress_.size()));
  const bool is_checked = within(definition, [&] {
    Scope scope(fact.frame_size);
    PatternChecker patterns(*this, *definition.file, scope);
    fact.arms = patterns.arms(tree[1]);
    fact.lines = patterns.lines(tree[2]);
    note_unused(*definition.file, scope);
  });
  in_progress_ = asking;
  return is_checked ? &fact : nullptr;
}

Search Checker::search(const RuleFile& file, const Tree& arm) {
  Search made{{.origin = {file.source, arm.text, file.is_built_in}}};
  Scope scope(made.rule.frame_size);
  made.rule.arm = PatternChecker(*this, file, scope, PatternChecker::Purpose::search).root(arm);
  for (const Variable& known : scope.variables) {
    if (!known.name.empty()) made.variables.emplace_back(known.name, known.slot);
  }
  std::ranges::sort(made.variables, std::less(), [](const auto& each) { return each.first.data(); });
  return made;
}

void Checker::check_forbid(const RuleFile& file, const Tree& tree) {
  program_.forbidden.push_back(search(file, tree[0]));
}

void Checker::check_rules(const RuleFile& file, const Tree& tree) {
  if (tree.form == Form::rule) return check_rule(file, tree, 0);
  size_t frame_size = 0;
  Scope scope(frame_size);
  const int opset = ExpressionChecker(*this, file, scope).version(tree[0]);
  if (opset < 2 || opset > program_.newest_opset.value_or(0))
    error(file, tree[0].text, "an `upgrade` leads to an opset from 2 to the dialect's `newest opset`");
  for (const Tree& part : tree.children) {
    if (part.form == Form::rule) check_rule(file, part, opset);
    if (part.form == Form::forbid && !(file.is_built_in && files_.needless().upgrades))
      program_.changed.emplace_back(search(file, part[0])).rule.upgrade = opset;
  }
}

void Checker::check_rule(const RuleFile& file, const Tree& tree, int upgrade) {
  const std::string_view name = tree[0].text;
  if (const auto earlier = rules_.find(name); earlier != rules_.end()) {
    const Origin& origin = earlier->second->origin;
    if (origin.is_built_in == file.is_built_in) {
      error(file, name, fmt::format("`{}` is already defined at {}", name, place_of(*origin.source, origin.span)));
    }
    return;
  }
  Rule& rule = program_.rules.emplace_back(Rule{name, {file.source, name, file.is_built_in}, file.phase});
  rules_[name] = &rule;
  rule.upgrade = upgrade;
  if (upgrade > 0) rule.phase = {};
  rule.grows = upgrade > 0;
  const bool is_wanted = !(upgrade > 0 ? files_.needless().upgrades : files_.needless().rules);
  if (file.is_built_in && !(is_wanted && needs_->has_rule(tree))) return;
  const size_t misfits_before = misfits_;
  Scope scope(rule.frame_size);
  ExpressionChecker expressions(*this, file, scope);
  PatternChecker patterns(*this, file, scope);
  if (const Tree* priority = tree.find(Form::priority)) rule.priority = expressions.integer((*priority)[0]);
  for (const Tree& part : tree.children) {
    if (part.form == Form::symbol) (part.text == "rounds" ? rule.rounds : rule.grows) = true;
  }
  rule.arm = patterns.root(*tree.find(Form::arm));
  std::ranges::move(patterns.lines(*tree.find(Form::block)), std::back_inserter(rule.arm.lines));

  const Tree* replacement = tree.find(Form::value)->children.data();
  if (replacement->form == Form::binding) {
    const Tree& replaced = (*replacement)[0];
    rule.replaced = expressions.check(replaced.form == Form::spread ? replaced[0] : replaced);
    replacement = &(*replacement)[1];
  }
  rule.replacement = expressions.check(*replacement);
  if (!could_be(rule.replacement.sort, kTensor) && !could_be(rule.replacement.sort, kTensor.list())) {
    error(file, replacement->text, fmt::format("a replacement is a tensor, not `{}`", to_text(rule.replacement.sort)));
  }
  note_unused(file, scope);
  if (!file.is_built_in || misfits_ == misfits_before) return;
  rules_.erase(name);
  program_.rules.pop_back();
}

void Checker::check_test(const RuleFile& file, const Tree& tree) {
  RuleTest test{.origin = {file.source, tree[0].text}};
  const Tree& given = *tree.find(Form::graph);
  const Tree* expected = tree.find(Form::block);
  Scope scope(test.frame_size);
  ExpressionChecker expressions(*this, file, scope, ExpressionChecker::Place::test);
  test.title = expressions.check(tree[0]).literal.as<std::string>();
  test.given = expressions.graph(given[0], given[1]);
  if (expected != nullptr) {
    test.expected = expressions.graph(given[0], *expected);
    test.expected_span = expected->text;
  }
  if (const Tree* opset = tree.find(Form::opset)) test.opset = expressions.version((*opset)[0]);
  if ((tree[1].text == "fires") != (expected != nullptr)) {
    error(file, tree[1].text,
          expected != nullptr ? "a test that `keeps` has no `expect`" : "a test that `fires` needs an `expect`");
  }

  const std::string_view name = tree[2].text;
  if (const auto rule = rules_.find(name); rule != rules_.end()) {
    test.rule = rule->second;
    if (const int before = test.rule->upgrade - 1; before > 0) {
      if (test.opset.value_or(before) != before)
        error(file, tree.find(Form::opset)->text, fmt::format("`{}` lifts graphs of opset {} only", name, before));
      test.opset = before;
    }
    program_.tests.push_back(std::move(test));
  } else if (file.find(name) == nullptr || file.find(name)->tree->form != Form::broken) {
    std::vector<std::string_view> names;
    names.reserve(program_.rules.size());
    for (const Rule& known : program_.rules) names.push_back(known.name);
    error(file, name, fmt::format("unknown rule `{}`{}", name, syntax::did_you_mean(name, names)));
  }
}

void Checker::check_unused(const Definition& definition) {
  if (definition.tree->form == Form::function) function(definition);
  if (definition.tree->form == Form::fact) fact(definition);
  if (definition.tree->form == Form::param) parameter(definition);
  if (definition.tree->form != Form::pattern) return;
  size_t frame_size = 0;
  Scope scope(frame_size);
  PatternChecker(*this, *definition.file, scope).check_alone(definition);
}

const OperatorFamily* Checker::family(const RuleFile& file, std::string_view name) const {
  const auto found = program_.operators.find(name);
  return found == program_.operators.end() || file.dialect.empty() ? nullptr : &found->second;
}

void Checker::error(const RuleFile& file, std::string_view span, std::string message) {
  // Built-in text was written for the built-in declarations. What does not fit a user's instead is left out.
  if (file.is_built_in && has_replaced_operators_) {
    ++misfits_;
    return;
  }
  diagnostics_.error(*file.source, span, std::move(message));
}

void Checker::note_unused(const RuleFile& file, const Scope& scope) {
  if (file.is_built_in || file.is_only_imported) return;
  for (const Variable& known : scope.variables) {
    if (!known.is_used && !known.name.empty() && !known.name.starts_with('_'))
      program_.unused_variables.emplace(known.name.data(), known.name);
  }
}

void Checker::report_unknown(const RuleFile& file, std::string_view name) {
  const bool is_operator = std::isupper(static_cast<unsigned char>(name[name.rfind('.') + 1])) != 0;
  std::vector<std::string_view> names = file.visible_names();
  std::ranges::copy(builtin_names(), std::back_inserter(names));
  names.insert(names.end(), traits_.begin(), traits_.end());
  for (const auto& [known, family] : program_.operators) names.push_back(known);

  std::string hint = syntax::did_you_mean(name, names);
  const auto defines_it = [&](const RuleFile& other) { return other.definitions.contains(name); };
  if (const auto home = std::ranges::find_if(files_.all(), defines_it); home != files_.all().end()) {
    if (home->find(name)->tree->form == Form::broken) return;
    hint = fmt::format("; import it from {}", home->source->name);
  } else if (is_operator && file.dialect.empty()) {
    hint = "; begin the file with a line such as `dialect onnx`";
  } else if (const std::string near = dialect_hint(program_.dialect, files_.built_in());
             is_operator && program_.operators.empty() && !near.empty()) {
    hint = fmt::format(" in the dialect `{}`{}", file.dialect, near);
  } else if (is_operator && hint.empty()) {
    hint = fmt::format("; declare it with a line such as `op {}(x)`", name);
  }
  error(file, name, fmt::format("unknown {} `{}`{}", is_operator ? "operator" : "function", name, hint));
}

}  // namespace regraft::engine
