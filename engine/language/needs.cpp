#include "engine/language/needs.hpp"

namespace regraft::engine {

using syntax::Form;
using syntax::Tree;

RuleNeeds::RuleNeeds(const RuleFiles& files, const Program& program)
    : program_(program), needless_(files.needless()), has_all_(!needless_.operators_but) {
  if (has_all_) return;
  operators_.insert(needless_.operators_but->begin(), needless_.operators_but->end());
  if (program.identity != nullptr) operators_.insert(program.identity->qualified_name);
  std::vector<Definition> waiting;
  for (const RuleFile& file : files.all()) {
    for (const Tree& tree : file.forest.trees) {
      // Users' rules are all compiled, so that their mistakes are reported.
      if (!file.is_built_in) add_built(file, tree);
      if (file.is_built_in && tree.form == Form::rule && !needless_.rules) waiting.push_back({&file, &tree});
      if (!file.is_built_in || tree.form != Form::upgrade || needless_.upgrades) continue;
      for (const Tree& part : tree.children) {
        if (part.form == Form::rule) waiting.push_back({&file, &part});
      }
    }
  }
  const auto is_settled = [&](const Definition& rule) {
    if (!can_match(*rule.file, (*rule.tree->find(Form::arm))[0])) return false;
    if (can_build(*rule.tree)) {
      rules_.insert(rule.tree);
      add_built(*rule.file, *rule.tree);
    }
    return true;
  };
  for (size_t count = 0; std::exchange(count, operators_.size()) != operators_.size();)
    std::erase_if(waiting, is_settled);
}

bool RuleNeeds::can_match(const RuleFile& file, const Tree& pattern) const {
  if (pattern.form == Form::binding || pattern.form == Form::shared) return can_match(file, pattern.children.back());
  if (pattern.form != Form::call) return true;
  const auto can_occur = [&](const Tree& name) {
    if (operators_.contains(name.text)) return true;
    if (program_.operators.contains(name.text)) return false;
    const Definition* definition = file.find(name.text);
    if (definition == nullptr || definition->tree->form != Form::pattern) return true;
    return std::ranges::any_of((*definition->tree)[2].children,
                               [&](const Tree& arm) { return can_match(*definition->file, arm[0]); });
  };
  return std::ranges::any_of(pattern[0].children, can_occur) &&
         std::ranges::all_of(pattern[1].children, [&](const Tree& operand) { return can_match(file, operand); });
}

bool RuleNeeds::can_build(const Tree& tree) const {
  const auto is_possible = [&](const Tree& part) { return can_build(part); };
  // Of these, only the first part is sure to be evaluated.
  if (tree.form == Form::binary || tree.form == Form::guard) return can_build(tree[0]);
  if (tree.form == Form::conditional) return can_build(tree[0]) && (can_build(tree[1]) || can_build(tree[2]));
  if (tree.form == Form::comprehension || tree.form == Form::readers || tree.form == Form::arm) return true;
  const auto built = tree.form == Form::call ? program_.operators.find(tree[0].text) : program_.operators.end();
  const bool exists = built == program_.operators.end() || !built->second.domain.empty() ||
                      built->second.declarations.front().versions.since <= needless_.opsets_after;
  return exists && std::ranges::all_of(tree.children, is_possible);
}

void RuleNeeds::add_built(const RuleFile& file, const Tree& tree) {
  // The first part of an arm is a pattern: its operators are looked for and not built, but its named patterns have
  // lines.
  if (tree.form == Form::arm) add_built_in_patterns(file, tree[0]);
  for (const Tree& child : std::span(tree.children).subspan(tree.form == Form::arm ? 1 : 0)) add_built(file, child);
  if (tree.form != Form::call) return;
  const Definition* definition = file.find(tree[0].text);
  if (definition == nullptr && program_.operators.contains(tree[0].text)) operators_.insert(tree[0].text);
  if (definition != nullptr && followed_.insert(definition->tree).second)
    add_built(*definition->file, *definition->tree);
}

void RuleNeeds::add_built_in_patterns(const RuleFile& file, const Tree& pattern) {
  for (const Tree& child : pattern.children) add_built_in_patterns(file, child);
  const Definition* definition = pattern.form == Form::call ? file.find(pattern[0].text) : nullptr;
  if (definition != nullptr && followed_.insert(definition->tree).second)
    add_built(*definition->file, *definition->tree);
}

}  // namespace regraft::engine
