#include "engine/infer/deduction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/users_natives.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine {
namespace {

// A result is computed only if it is within one of these.
constexpr size_t kLargestComputed = size_t{64} << 20U;
constexpr size_t kLargestExpansion = 4;
constexpr size_t kHighestRank = 64;  // As in NumPy.

std::optional<size_t> static_count(const TensorType& type) {
  const auto extents = static_extents(type);
  return extents ? element_count(*extents) : std::nullopt;
}

bool may_be_symbolic(const TensorType& type) {
  const bool is_whole = is_integer(type.element) || type.element == ElementType::boolean;
  return is_whole && static_count(type).value_or(kMostSymbolicElements + 1) <= kMostSymbolicElements;
}

class Deduction {
 public:
  Deduction(const Knowledge& known, const DeclaredNode& node, std::optional<size_t> result_count,
            std::string* objection, NodeBuilder* builder)
      : known_(known),
        node_(node),
        declaration_(node.declaration()),
        formulas_(*declaration_.formulas),
        frame_(node.frame()),
        evaluator_(known, node.version(), nullptr, builder),
        objection_(objection) {
    size_t slot = declaration_.operands.size();
    for (const AttributeDeclaration& attribute : declaration_.attributes) frame_[slot++] = node.attribute(attribute);
    frame_[declaration_.operator_slot()] = declaration_.family->name_in_rules;
    frame_[declaration_.result_count_slot()] = result_count ? Datum(static_cast<int64_t>(*result_count)) : Unknown();
  }

  std::optional<std::vector<ValueFacts>> run() {
    const auto fails = [&](const Line& line) { return evaluator_.run(line, frame_) == false; };
    if (std::ranges::any_of(formulas_.lines, fails) || !deduce_types()) {
      object("it breaks the conditions of its declaration");
      return std::nullopt;
    }
    if (is_worth_computing()) deduce_contents();
    return std::move(results_);
  }

 private:
  void object(std::string_view cause) const {
    if (objection_ != nullptr && objection_->empty()) *objection_ = cause;
  }

  bool deduce_types() {
    const auto types = formulas_.type ? evaluator_.evaluate(*formulas_.type, frame_) : Datum(Unknown());
    if (!types) return false;
    if (types->is<Unknown>()) return true;
    for (const Datum& type : types->items()) {
      const bool has_type = is_tensor(type) || type.is<TensorType>() || type.is<ElementType>();
      results_.push_back({has_type ? known_.type(type) : TensorType()});
      limit_rank(results_.back().type);
    }
    return true;
  }

  bool is_worth_computing() const {
    const Behaviour& behaviour = declaration_.behaviour;
    if (formulas_.values.empty() || !behaviour.is_pure || behaviour.is_never_folded) return false;
    if (!formulas_.type) return true;
    size_t operand_bytes = 0;
    for (const UseId use : node_.node().operands) {
      const ValueId value = known_.graph()[use].value;
      if (value && known_[value].constant) operand_bytes += known_[value].constant.byte_size();
    }
    return !results_.empty() && std::ranges::all_of(results_, [&](const ValueFacts& result) {
      const auto count = static_count(result.type);
      // A string takes far more memory than its packed size of nothing says.
      const size_t bytes = result.type.element == ElementType::string
                               ? count.value_or(0) * sizeof(std::string)
                               : packed_size(result.type.element, count.value_or(0));
      return count && bytes <= std::max(kLargestComputed, kLargestExpansion * operand_bytes) &&
             effort().can_compute(bytes);
    });
  }

  void deduce_contents() {
    for (const Expression& formula : formulas_.values) {
      formula_ = &formula;
      const auto contents = evaluator_.evaluate(formula, frame_);
      if (contents && adopt_all(*contents)) return;
      if (contents && contents->is<Tensor>()) object("its operands do not fit the type of its result");
      // A false `if` says only that the formula does not cover the node.
      if (!contents && !evaluator_.is_refused()) object(evaluator_.failure());
    }
    if (declaration_.behaviour.rearranges && !results_.empty() && may_be_symbolic(results_[0].type)) move_symbols();
  }

  /// Runs the formula on tensors of positions in place of the operands, and looks up where each element went.
  void move_symbols() {
    List sources;
    const auto positions_of = [&](const Datum& operand) -> Datum {
      const auto extents = is_tensor(operand) ? static_extents(known_.type(operand)) : std::nullopt;
      if (!extents || !may_be_symbolic(known_.type(operand))) return operand.is<None>() ? operand : Unknown();
      List positions;
      const Datum items = known_.items(operand);
      for (const Datum& item : items.as<List>()) {
        positions.emplace_back(static_cast<int64_t>(sources.size()));
        sources.push_back(item);
      }
      return make_tensor(ElementType::i64, *extents, positions);
    };
    for (size_t slot = 0; slot < declaration_.operands.size(); ++slot) {
      if (declaration_.operands[slot].literal_type != ElementType::unknown) continue;
      List parts;
      std::ranges::transform(frame_[slot].items(), std::back_inserter(parts), positions_of);
      frame_[slot] = frame_[slot].is<List>() ? Datum(std::move(parts)) : parts.front();
    }
    const auto moved = evaluator_.evaluate(formulas_.values.front(), frame_).value_or(Unknown());
    const std::span<const Datum> parts = moved.items();
    for (size_t result = 0; result < std::min(parts.size(), results_.size()) && parts[result].is<Tensor>(); ++result) {
      List items = elements_of(parts[result].as<Tensor>()).as<List>();
      for (Datum& item : items)
        item = item.is<int64_t>() && static_cast<size_t>(item.as<int64_t>()) < sources.size()
                   ? sources[item.as<int64_t>()]
                   : Unknown();
      adopt(std::move(items), results_[result]);
    }
  }

  bool adopt_all(const Datum& contents) {
    const List* items = contents.get_if<List>();
    const bool is_per_result =
        items != nullptr && !items->empty() && (is_tensor(items->front()) || items->front().is<List>());
    const std::span<const Datum> parts = is_per_result ? std::span(*items) : std::span(&contents, 1);
    if (!formulas_.type) results_.resize(parts.size());
    bool is_any_known = false;
    for (size_t result = 0; result < std::min(parts.size(), results_.size()); ++result) {
      is_any_known = adopt(parts[result], results_[result]) || is_any_known;
    }
    return is_any_known;
  }

  /// Takes a tensor, or its elements, if they fit the result's type.
  bool adopt(const Datum& contents, ValueFacts& result) const {
    if (contents.is<Unknown>() || contents.is<None>()) return false;
    const auto count = static_count(result.type);
    if (count && contents.is<List>() && contents.as<List>().size() != *count) return reject(contents, result.type);
    Tensor constant = known_.constant(contents);
    try {
      const bool has_type = count && result.type.element != ElementType::unknown;
      if (!is_tensor(contents))
        constant =
            has_type ? make_tensor(result.type.element, *static_extents(result.type), contents) : make_tensor(contents);
    } catch (const Declined&) {
      return reject(contents, result.type);
    }
    if (constant) {
      if (provably_differ(type_of(constant), result.type)) return reject(constant, result.type);
      result = {type_of(constant), constant};
      return true;
    }
    if (!may_be_symbolic(result.type)) return false;
    const Datum items = contents.is<Dim>() ? Datum(List(*count, contents)) : known_.items(contents);
    if (!items.is<List>() || std::ranges::all_of(items.as<List>(), &Datum::is<Unknown>)) return false;
    result.elements = items;
    return true;
  }

  /// False, unless a user's native had a part in the contents. That is a mistake which its author must hear of.
  bool reject(const Datum& contents, const TensorType& declared) const {
    const std::string natives = users_natives_in(formulas_.lines, *formula_);
    if (natives.empty()) return false;
    const std::string given = contents.is<Tensor>()
                                  ? to_text(type_of(contents.as<Tensor>()))
                                  : fmt::format("{} elements", contents.is<List>() ? contents.as<List>().size() : 1);
    throw NativeFailure(
        fmt::format("the native {} led to {}, where {} is declared", natives, given, to_text(declared)));
  }

  const Knowledge& known_;
  const DeclaredNode& node_;
  const Declaration& declaration_;
  const Formulas& formulas_;
  const Expression* formula_ = nullptr;  ///< The one whose contents are at hand.
  Frame frame_;
  Evaluator evaluator_;
  std::string* objection_;
  std::vector<ValueFacts> results_;
};

}  // namespace

void limit_rank(TensorType& type) {
  if (type.shape && type.shape->size() > kHighestRank) type.shape.reset();
}

std::optional<std::vector<ValueFacts>> deduce(const Knowledge& known, const DeclaredNode& node,
                                              std::optional<size_t> result_count, std::string* objection,
                                              NodeBuilder* builder) try {
  return Deduction(known, node, result_count, objection, builder).run();
} catch (const NativeFailure& failure) {
  failure.throw_at(known.graph(), node.id());
}

}  // namespace regraft::engine
