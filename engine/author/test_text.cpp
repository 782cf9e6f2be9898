#include "engine/author/test_text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "engine/author/notation.hpp"
#include "engine/language/conversion.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kContextLines = 3;

class Speller {
 public:
  explicit Speller(const Inference& inference) : inference_(inference), graph_(inference.known().graph()) {
    for (const ValueId value : graph_.value_ids()) {
      if (graph_[value].kind == ValueKind::input) taken_.emplace(graph_.name_of(value));
    }
  }

  /// With a newline after each line.
  std::string block(RegionId region) {
    std::vector<std::string> outputs;
    for (const ValueId output : graph_.outputs(region)) outputs.push_back(value(output));
    std::vector<std::string>& lines = lines_[region];
    std::string last = tuple_text(outputs);
    if (const std::string start = last + " = ";
        outputs.size() == 1 && !lines.empty() && lines.back().starts_with(start)) {
      last = lines.back().substr(start.size());
      lines.pop_back();
    }
    lines.push_back(last);
    return fmt::format("{}\n", fmt::join(lines, "\n"));
  }

 private:
  std::string value(ValueId id) {
    const Value& own = graph_[id];
    if (own.kind == ValueKind::constant) return notation_.text(graph_[own.data]);
    if (own.kind == ValueKind::input) return std::string(graph_[own.name]);
    if (!names_.contains(id)) add_line(own.producer);
    return names_.at(id);
  }

  std::string body(RegionId region) {
    std::vector<std::string> inputs;
    for (const ValueId input : graph_[region].inputs)
      inputs.push_back(fmt::format("{}: {}", graph_.name_of(input), to_text(graph_.stated_type(input))));
    std::string lines = '\n' + block(region);
    lines.pop_back();
    return fmt::format("graph ({}) {{{}\n}}", fmt::join(inputs, ", "), boost::replace_all_copy(lines, "\n", "\n  "));
  }

  /// A constant goes without its type where the declaration, or the first operand, gives it that one.
  std::string operand(const DeclaredNode& view, size_t position) {
    const Knowledge& known = inference_.known();
    const Datum own = view.operand(position);
    const auto is_stored = [&](const Datum& each) {
      return each.is<Tensor>() || (each.is<ValueId>() && graph_[each.as<ValueId>()].kind == ValueKind::constant);
    };
    if (!is_stored(own)) return notation_.text(own);
    ElementType implied = view.declaration().operand(position)->literal_type;
    if (const Datum first = view.operand(0); implied == ElementType::unknown && is_tensor(first) && !is_stored(first) &&
                                             view.declaration().operand(0)->literal_type == ElementType::unknown) {
      implied = known.element_type(first);
    }
    const Tensor constant = known.constant(own);
    return constant.type() == implied ? notation_.brief(constant) : notation_.text(constant);
  }

  void add_line(NodeId node) {
    const DeclaredNode view = inference_.view(node);
    StepNode spelled{qualified_name(graph_[graph_[node].op])};
    size_t count = std::max(view.node().operands.size(), view.declaration().operands.size());
    while (count > 0 && view.operand(count - 1).is<None>()) --count;
    for (size_t position = 0; position < count; ++position) spelled.operands.push_back(operand(view, position));
    for (const AttributeDeclaration& declared : view.declaration().attributes) {
      const Datum attribute = view.attribute(declared);
      const bool is_implied = declared.twin || (!declared.is_fixed && attribute == view.default_of(declared));
      if (!is_implied) spelled.attributes.push_back(fmt::format("{}: {}", declared.name, notation_.text(attribute)));
    }
    const std::string stem = boost::to_lower_copy(std::string(view.declaration().family->name));
    for (const ValueId result : view.node().results) {
      std::string name = "_";
      for (size_t number = 1; graph_.is_needed(result) && (name == "_" || !taken_.insert(name).second); ++number)
        name = fmt::format("{}{}", stem, number);
      spelled.results.push_back(names_[result] = name);
    }
    lines_[view.node().region].push_back(fmt::format("{} = {}", tuple_text(spelled.results), call_text(spelled)));
  }

  const Inference& inference_;
  const Graph& graph_;
  Notation notation_{[this](ValueId id) { return value(id); }, [this](RegionId id) { return body(id); }, kLongestList};
  std::set<std::string, std::less<>> taken_;
  std::map<ValueId, std::string> names_;
  std::map<RegionId, std::vector<std::string>> lines_;
};

}  // namespace

std::vector<std::string> test_lines(const Inference& inference) {
  std::vector<std::string> lines;
  boost::split(lines, Speller(inference).block(inference.known().graph().main()),
               [](char each) { return each == '\n'; });
  lines.pop_back();
  return lines;
}

std::string line_diff(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  // How many lines the rests from `i` and from `j` have in common.
  std::vector common(before.size() + 1, std::vector<size_t>(after.size() + 1));
  for (size_t i = before.size(); i-- > 0;) {
    for (size_t j = after.size(); j-- > 0;)
      common[i][j] = before[i] == after[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  std::vector<std::string> lines;
  for (size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    if (i < before.size() && j < after.size() && before[i] == after[j]) {
      lines.push_back("  " + before[i++]);
      ++j;
    } else if (j == after.size() || (i < before.size() && common[i + 1][j] >= common[i][j + 1])) {
      lines.push_back("- " + before[i++]);
    } else {
      lines.push_back("+ " + after[j++]);
    }
  }
  std::string text;
  for (size_t position = 0; position < lines.size(); ++position) {
    const size_t first = position - std::min(position, kContextLines);
    const auto around = std::span(lines).subspan(first, std::min(position + kContextLines + 1, lines.size()) - first);
    if (std::ranges::any_of(around, [](const std::string& line) { return line.front() != ' '; })) {
      text += lines[position] + '\n';
    } else if (!text.ends_with("  ...\n")) {
      text += "  ...\n";
    }
  }
  return text;
}

}  // namespace regraft::engine
