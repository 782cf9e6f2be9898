#include <array>
#include <regraft/inspect.hpp>
#include <regraft/verify.hpp>

#include "engine/python/binding.hpp"

namespace regraft::python {
namespace {

/// Does the work without the GIL.
template <class Work>
auto released(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

Inspector inspector(Model& model, const Options& options, const Assumptions& assumptions) {
  return Inspector(model, {.rule_files = options.rule_files,
                           .parameters = options.parameters,
                           .assumptions = assumptions,
                           .rule_texts = options.rule_texts,
                           .natives = options.natives});
}

nb::object to_node(const NodeName& node) { return result_class("Node")(to_str(node.op), to_str(node.name)); }

nb::list match(Model& model, const Options& options, const Assumptions& assumptions, const std::string& pattern) {
  const Matches matches = released([&] { return inspector(model, options, assumptions).match(pattern); });
  const nb::object parse = nb::module_::import_("json").attr("loads");
  return to_list(matches.found, [&](const Match& found) {
    nb::dict bindings;
    for (const Binding& binding : found.bindings) bindings[to_str(binding.variable)] = parse(to_str(binding.json));
    return result_class("Match")(to_node(found.root), bindings);
  });
}

nb::object explain(Model& model, const Options& options, const Assumptions& assumptions, const std::string& rule,
                   const std::optional<std::string>& node, size_t most_misses) {
  const Explanation explanation =
      released([&] { return inspector(model, options, assumptions).explain(rule, node, most_misses); });
  const auto to_miss = [](const Miss& miss) {
    return result_class("Miss")(to_node(miss.root), to_python(miss.reason));
  };
  return result_class("Explanation")(to_list(explanation.firings, to_node), to_list(explanation.misses, to_miss),
                                     explanation.miss_count);
}

nb::list verify(const std::filesystem::path& file, const Natives& natives, const std::vector<std::string>& rules,
                size_t variants, uint64_t seed) {
  const VerifyOptions options{
      .variants = variants, .seed = seed, .rules = rules, .natives = natives, .on_progress = answer_signals};
  return to_list(released([&] { return verify_rules(file, options); }), [](const Verification& each) {
    constexpr std::array kVerdicts{"passed", "refuted", "unverified"};
    return result_class("Verification")(each.rule, to_str(each.place), kVerdicts.at(static_cast<size_t>(each.verdict)),
                                        each.tried, each.fired, each.compared, to_str(each.reason),
                                        to_str(each.counterexample));
  });
}

}  // namespace

void bind_inspection(nb::module_& module) {
  using namespace nb::literals;  // NOLINT(google-build-using-namespace)
  module.def("match", match);
  module.def("explain", explain, "model"_a, "options"_a, "assumptions"_a, "rule"_a, "node"_a.none(), "most_misses"_a);
  module.def("verify", verify);
}

}  // namespace regraft::python
