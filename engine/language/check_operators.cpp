// The part of Checker that reads `op` definitions: first all signatures, which anything may refer to, then formulas.
#include <fmt/format.h>

#include <array>

#include "engine/language/conversion.hpp"
#include "engine/language/expression_checker.hpp"

namespace regraft::engine {
namespace {

using syntax::Form;
using syntax::Tree;

constexpr auto kBehaviours = std::to_array<std::pair<std::string_view, bool Behaviour::*>>({
    {"pure", &Behaviour::is_pure},
    {"random", &Behaviour::is_random},
    {"effect", &Behaviour::has_effect},
    {"never_folded", &Behaviour::is_never_folded},
    {"commutative", &Behaviour::is_commutative},
    {"identity", &Behaviour::is_identity},
    {"rearranges", &Behaviour::rearranges},
    {"magnifies_rounding", &Behaviour::magnifies_rounding},
    {"truncates", &Behaviour::truncates},
});

std::span<const Tree> children_of(const Tree* tree) {
  return tree != nullptr ? tree->children : std::span<const Tree>();
}

Versions versions_of(const Tree& tree, ExpressionChecker& expressions) {
  Versions versions;
  if (const Tree* since = tree.find(Form::since)) versions.since = expressions.version((*since)[0]);
  if (const Tree* until = tree.find(Form::until)) versions.until = expressions.version((*until)[0]);
  return versions;
}

/// An annotation that is a value, and no sort.
const Tree* fixed_value(const Tree& attribute) {
  const Tree* annotation = attribute.find(Form::annotation);
  if (annotation == nullptr) return nullptr;
  const Tree* innermost = annotation->children.data();
  while (innermost->form == Form::list && innermost->size() == 1) innermost = innermost->children.data();
  return innermost->form == Form::name ? nullptr : annotation->children.data();
}

OperandDeclaration operand_of(const Tree& tree, ExpressionChecker& expressions) {
  OperandDeclaration operand{.name = tree[0].text, .versions = versions_of(tree, expressions)};
  if (tree.find(Form::optional) != nullptr) operand.arity = Arity::optional;
  if (tree.find(Form::spread) != nullptr) operand.arity = Arity::variadic;
  if (const Tree* fallback = tree.find(Form::fallback))
    expressions.error(*fallback, "an operand has no default; mark it with `?`");
  if (const Tree* annotation = tree.find(Form::annotation)) {
    const Datum type = expressions.check((*annotation)[0], kElementType).literal;
    if (type.is<ElementType>()) operand.literal_type = type.as<ElementType>();
  }
  return operand;
}

AttributeDeclaration attribute_of(const Tree& tree, ExpressionChecker& expressions) {
  AttributeDeclaration attribute{.name = tree[0].text, .versions = versions_of(tree, expressions)};
  attribute.is_required = tree.find(Form::optional) == nullptr && tree.find(Form::fallback) == nullptr;
  if (const Tree* value = fixed_value(tree)) {
    attribute.fallback = expressions.check(*value);
    attribute.sort = attribute.fallback.sort;
    attribute.is_fixed = true;
    attribute.is_required = false;
  } else if (const Tree* annotation = tree.find(Form::annotation)) {
    attribute.sort = expressions.sort_named((*annotation)[0]);
  }
  return attribute;
}

Declaration signature_of(const Tree& tree, ExpressionChecker& expressions) {
  Declaration declaration{.versions = versions_of(tree, expressions)};
  for (const Tree& operand : tree[1].children) {
    if (declaration.operand(declaration.operands.size()) != nullptr)
      expressions.error(operand, "nothing can follow a variadic operand");
    declaration.operands.push_back(operand_of(operand, expressions));
  }
  for (const Tree& attribute : children_of(tree.find(Form::attributes))) {
    AttributeDeclaration& added = declaration.attributes.emplace_back(attribute_of(attribute, expressions));
    const auto twin = std::ranges::find(declaration.operands, added.name, &OperandDeclaration::name);
    if (twin == declaration.operands.end()) continue;
    added.twin = twin - declaration.operands.begin();
    twin->twin = declaration.attributes.size() - 1;
  }
  for (const Tree& trait : children_of(tree.find(Form::traits))) declaration.traits.push_back(trait.text);
  Behaviour& behaviour = declaration.behaviour;
  for (const auto& [name, flag] : kBehaviours) behaviour.*flag = std::ranges::count(declaration.traits, name) > 0;
  behaviour.is_pure =
      (behaviour.is_pure || tree.find(Form::value) != nullptr) && !behaviour.is_random && !behaviour.has_effect;
  return declaration;
}

}  // namespace

void Checker::declare_operators() {
  for (const auto& [name, flag] : kBehaviours) traits_.insert(name);
  for (const RuleFile& file : files_.all()) {
    for (const Tree& tree : file.forest.trees) {
      if (tree.form == Form::trait) traits_.insert(tree[0].text);
    }
  }
  std::map<std::string_view, bool> is_users;
  for (const bool built_in : {false, true}) {
    for (const RuleFile& file : files_.all()) {
      for (const Tree& tree : file.is_built_in == built_in ? file.forest.trees : std::span<const Tree>()) {
        if (tree.form == Form::op || tree.form == Form::newest_opset) declare(file, tree, is_users);
      }
    }
  }
  for (auto& [name, family] : program_.operators) {
    std::ranges::sort(family.declarations, {}, [](const Declaration& each) { return each.versions.since; });
    for (Declaration& declaration : family.declarations) {
      declaration.index = program_.declaration_count++;
      if (declaration.behaviour.is_identity) program_.identity = &family;
    }
  }
}

void Checker::declare(const RuleFile& file, const Tree& tree, std::map<std::string_view, bool>& is_users) {
  size_t frame_size = 0;
  Scope scope(frame_size);
  ExpressionChecker expressions(*this, file, scope);
  if (file.dialect.empty()) error(file, tree[0].text, "begin the file with a line such as `dialect onnx`");
  if (tree.form == Form::newest_opset) {
    if (!program_.newest_opset) program_.newest_opset = expressions.version(tree[0]);
    return;
  }
  Declaration declaration = signature_of(tree, expressions);
  for (const std::string_view trait : declaration.traits) {
    if (is_trait(trait)) continue;
    const std::vector<std::string_view> names(traits_.begin(), traits_.end());
    error(file, trait, fmt::format("unknown trait `{}`{}", trait, syntax::did_you_mean(trait, names)));
  }
  for (const Tree& name : tree[0].children) {
    if (is_users.try_emplace(name.text, !file.is_built_in).first->second && file.is_built_in) {
      has_replaced_operators_ = true;
      continue;
    }
    const size_t dot = name.text.rfind('.');
    OperatorFamily& family = program_.operators[name.text];
    family.qualified_name = name.text;
    family.domain = name.text.substr(0, dot == std::string_view::npos ? 0 : dot);
    family.name = name.text.substr(dot + 1);
    family.name_in_rules = std::string(family.name);
    const auto overlaps = [&](const Declaration& other) {
      return other.versions.since < declaration.versions.until && declaration.versions.since < other.versions.until;
    };
    if (std::ranges::any_of(family.declarations, overlaps) || !overlaps(declaration)) {
      error(file, name.text,
            fmt::format("this declaration of `{}` needs versions of its own: see `since` and `until`", name.text));
      continue;
    }
    declaration.family = &family;
    family.declarations.push_back(declaration);
    declared_.emplace(&tree, std::pair(&family, declaration.versions.since));
  }
}

void Checker::define_operator(const RuleFile& file, const Tree& tree) {
  std::vector<Declaration*> declarations;
  for (auto [entry, end] = declared_.equal_range(&tree); entry != end; ++entry) {
    const auto& [family, since] = entry->second;
    declarations.push_back(
        &*std::ranges::find(family->declarations, since, [](auto& each) { return each.versions.since; }));
  }
  if (declarations.empty()) return;

  auto formulas = std::make_shared<Formulas>();
  Scope scope(formulas->frame_size);
  ExpressionChecker expressions(*this, file, scope);
  std::vector<AttributeDeclaration> attributes = declarations.front()->attributes;
  const std::span<const Tree> attribute_trees = children_of(tree.find(Form::attributes));
  for (const Tree& operand : tree[1].children) {
    expressions.declare(operand[0], operand.find(Form::spread) != nullptr ? kTensor.list() : kTensor);
  }
  const size_t operand_count = scope.variables.size();
  for (const AttributeDeclaration& attribute : attributes)
    scope.add(attribute.twin ? "" : attribute.name, attribute.sort);
  scope.add("operator", kString);
  scope.add("result_count", kInteger);

  // A default is also worked out by itself, so it sees the operands alone.
  Scope operands = scope;
  operands.variables.resize(operand_count);
  for (size_t position = 0; position < attributes.size(); ++position) {
    const Tree* fallback = attribute_trees[position].find(Form::fallback);
    if (fallback == nullptr) continue;
    AttributeDeclaration& attribute = attributes[position];
    attribute.fallback = ExpressionChecker(*this, file, operands).check((*fallback)[0], attribute.sort);
    if (Datum& value = attribute.fallback.literal; conforms(value, attribute.sort))
      value = conformed(value, attribute.sort);
  }
  const bool is_needed = !file.is_built_in || std::ranges::any_of(tree[0].children, [&](const Tree& name) {
    return needs_->has_operator(name.text);
  });
  for (const Tree& part : is_needed ? tree.children : std::span<const Tree>()) {
    if (part.form == Form::block) formulas->lines = expressions.lines(part);
    if (part.form == Form::type) formulas->type = expressions.check(part[0]);
    if (part.form == Form::value) formulas->values.push_back(expressions.check(part[0]));
  }
  for (Declaration* declaration : declarations) {
    declaration->attributes = attributes;
    declaration->formulas = formulas;
  }
}

}  // namespace regraft::engine
