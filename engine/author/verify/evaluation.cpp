#include "engine/author/verify/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/author/verify/calculator.hpp"
#include "engine/graph/order.hpp"
#include "engine/infer/deduction.hpp"
#include "engine/language/conversion.hpp"
#include "engine/native/registry.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::verify {
namespace {

/// Whole numbers make ties and hit bounds, and hundredths need rounding.
double any_real(bool has_extremes, Dice& dice) {
  if (has_extremes && dice.one_in(4)) return dice.one_of({HUGE_VAL, -HUGE_VAL, std::nan("")});
  const auto [parts, largest] = dice.one_of<std::pair<int64_t, int64_t>>({{1, 2}, {1, 8}, {8, 4}, {100, 2}});
  return static_cast<double>(dice.between(-largest * parts, largest * parts)) / static_cast<double>(parts);
}

int64_t any_integer(const Step& input, bool has_extremes, Dice& dice) {
  const ElementTraits& type = traits(input.element);
  if (type.kind == ElementClass::boolean) return dice.between(0, 1);
  if (input.has_fixed_type) return dice.between(0, 2);
  if (!has_extremes || dice.one_in(3)) return dice.between(type.kind == ElementClass::signed_integer ? -5 : 0, 5);
  const uint64_t sign = uint64_t{1} << static_cast<unsigned>(type.bits - 1);
  return static_cast<int64_t>(dice.one_of({sign, sign - 1, ~uint64_t{0}, dice.next()}));
}

class Interpreter {
 public:
  Interpreter(const Program& program, const Inference& inference, const Distortion& distortion)
      : inference_(inference),
        graph_(inference.known().graph()),
        known_(graph_),
        calculator_(program, known_),
        distortion_(distortion) {}

  Evaluation run(const Feed& feed) {
    const Region& main = graph_[graph_.main()];
    for (size_t position = 0; position < feed.size(); ++position)
      set(main.inputs[position], feed[position], Provenance::fed);
    for (const ValueId value : main.stored) {
      if (graph_[value].alive) set(value, graph_.data_of(value), Provenance::stored);
    }
    if (std::ranges::all_of(schedule(graph_, graph_.main()), [&](NodeId node) { return compute(node); })) {
      for (const ValueId output : graph_.outputs(graph_.main())) outcome_.outputs.push_back(known_[output].constant);
    }
    return std::move(outcome_);
  }

 private:
  void set(ValueId value, const Tensor& tensor, Provenance provenance) {
    const Tensor& contents =
        outcome_.values.emplace_back((distortion_ ? distortion_(tensor, provenance) : tensor).materialized());
    known_.set(value, {type_of(contents), contents});
  }

  bool compute(NodeId node) {
    const Declaration* declaration = inference_.declaration(node);
    if (declaration == nullptr || declaration->formulas->values.empty())
      return fail(node, "has no `=` line to say what it computes");
    const IdRange<ValueId> results = graph_[node].results;
    std::string objection;
    const auto facts = deduce(known_, {known_, node, *declaration}, results.size(), &objection, &calculator_);
    // It stands even if a later `=` line, which only moves symbols about, has found contents.
    outcome_.is_invalid = !objection.empty();
    if (outcome_.is_invalid) return fail(node, "fails: " + objection);
    const bool reads_floats = std::ranges::any_of(graph_[node].operands, [&](UseId use) {
      return graph_[use].value && is_float(known_[graph_[use].value].type.element);
    });
    for (size_t position = 0; position < results.size(); ++position) {
      if (!graph_.is_needed(results[position])) continue;
      const Tensor result = facts && position < facts->size() ? (*facts)[position].constant : Tensor();
      if (!result) return fail(node, "has no `=` line that covers this use of it");
      if (result.count() > kMostElements) return fail(node, "gives too many elements");
      set(results[position], result, reads_floats ? Provenance::computed : Provenance::counted);
    }
    return true;
  }

  bool fail(NodeId node, std::string_view cause) {
    outcome_.failure = fmt::format("{} {}", qualified_name(graph_[graph_[node].op]), cause);
    return false;
  }

  const Inference& inference_;
  const Graph& graph_;
  Knowledge known_;
  Calculator calculator_;
  const Distortion& distortion_;
  Evaluation outcome_;
};

}  // namespace

double precision_of(ElementType type) {
  return std::ldexp(1, -std::min(traits(type).fraction_bits, traits(ElementType::f32).fraction_bits));
}

std::vector<double> reals_of(const Tensor& tensor) {
  const Bytes bytes = tensor.bytes();
  std::vector<double> reals(tensor.count());
  for (size_t index = 0; index < reals.size(); ++index) {
    reals[index] = is_float(tensor.type()) ? load_float(tensor.type(), bytes.data(), index)
                                           : static_cast<double>(load_integer(tensor.type(), bytes.data(), index));
  }
  return reals;
}

bool is_finite(const Tensor& tensor) {
  return !is_float(tensor.type()) || std::ranges::all_of(reals_of(tensor), [](double x) { return std::isfinite(x); });
}

bool are_finite(std::span<const Tensor> tensors) { return std::ranges::all_of(tensors, is_finite); }

Feed make_feed(const Sketch& sketch, FeedStyle style, Dice& dice) {
  Feed feed;
  std::map<std::string_view, int64_t> symbols;
  for (const Step& input : sketch.steps) {
    if (!input.is_input()) continue;
    Extents extents;
    for (const Axis& axis : input.axes) {
      const bool varies = style.varies_sizes && !axis.symbol.empty() && !dice.one_in(4);
      const int64_t size = varies ? dice.one_of({0, 1, 1, 2, 4, 7}) : axis.extent;
      extents.push_back(axis.symbol.empty() ? size : symbols.try_emplace(axis.symbol, size).first->second);
    }
    const auto count = element_count(extents);
    require(count && *count <= kMostElements, "an input has too many elements");
    if (input.element == ElementType::string) {
      List words(*count);
      for (Datum& word : words) word = std::to_string(dice.between(0, 9));
      feed.push_back(make_tensor(input.element, extents, words));
      continue;
    }
    require(traits(input.element).kind != ElementClass::other, "an input holds no numbers");
    feed.push_back(Tensor::filled(input.element, extents, [&](std::span<std::byte> bytes) {
      for (size_t index = 0; index < *count; ++index) {
        if (is_float(input.element)) {
          store_float(input.element, bytes.data(), index, any_real(style.has_extremes, dice));
        } else {
          store_integer(input.element, bytes.data(), index, any_integer(input, style.has_extremes, dice));
        }
      }
    }));
  }
  return feed;
}

Evaluation evaluate(const Program& program, const Inference& inference, const Feed& feed,
                    const Distortion& distortion) {
  return Interpreter(program, inference, distortion).run(feed);
}

}  // namespace regraft::engine::verify
