#include <doctest/doctest.h>

#include <regraft/builder.hpp>
#include <regraft/optimizer.hpp>

namespace regraft {
namespace {

using doctest::Contains;
using Function = std::function<Tensor(const Tensor&)>;

constexpr const char* kFolding = "dialect onnx\nop my.Twice(x) -> x = @twice(x)";
constexpr const char* kRule = "dialect onnx\nop my.Twice(x) -> x\nrule double { my.Twice(const x) => @twice(x) }";

/// Its constant reaches the native only after other rewrites, so that a failure comes in the middle of a run.
Model make_model() {
  Model model("onnx", 18);
  Builder build(model);
  const ValueRef x = build.input("x", {"f32", {2}});
  const ValueRef stored = build.constant({{2}, std::vector{1.0F, 2.0F}});
  const ValueRef late = build.node("my.Late", {stored}).result();
  const ValueRef twice = build.node("my.Twice", {late}, {}, {.name = "n"}).result();
  build.output("y", build.node("Add", {x, twice}).result());
  return model;
}

Optimizer with_native(const char* rules, const Function& function) {
  Options options{.rule_texts = {{"a", rules}, {"b", "dialect onnx\nop my.Late(x) -> x\nrule r { my.Late(x) => x }"}}};
  options.natives.add("twice", function);
  return Optimizer("onnx", options);
}

Tensor twice(const Tensor& tensor) {
  const std::vector<float> elements = tensor.elements<float>();
  return {{2}, std::vector{2 * elements[0], 2 * elements[1]}};
}

TEST_CASE("a native that fails is named, and leaves a graph that a sound one can finish") {
  const std::vector<std::pair<Function, const char*>> failures{
      {[](const Tensor&) -> Tensor { throw std::runtime_error("no luck"); }, "no luck"},
      {[](const Tensor&) -> Tensor { throw std::length_error("too long"); }, "too long"},
      {[](const Tensor&) -> Tensor { throw 7; }, "unknown exception"},
      {[](const Tensor&) { return Tensor({2}, std::vector{1, 2}); }, "i32[2]"},
      {[](const Tensor&) { return Tensor({1, 2}, std::vector{1.0F, 2.0F}); }, "f32[1, 2]"},
      {[](const Tensor&) { return Tensor({2}, std::vector{1.0F}); }, "holds 4 bytes, not 8"},
      {[](const Tensor& tensor) { return Tensor({2}, tensor.elements<double>()); }, "f32, not f64"},
  };
  for (const char* rules : {kFolding, kRule}) {
    for (const auto& [function, cause] : failures) {
      Model model = make_model();
      std::string message;
      try {
        with_native(rules, function).run(model);
      } catch (const Error& error) {
        message = error.what();
      }
      for (const char* part : {"@twice", "node \"n\"", cause}) CHECK(message.c_str() == Contains(part));
      CHECK(model.operator_counts() == std::map<std::string, size_t>{{"Add", 1}, {"my.Twice", 1}});

      model = Model::from_bytes(model.to_bytes());
      with_native(rules, twice).run(model);
      CHECK(GraphRef(model).nodes().at(0).operands()[1].constant()->elements<float>() == std::vector{2.0F, 4.0F});
    }
  }
}

TEST_CASE("a native that declines leaves its node alone") {
  for (const char* rules : {kFolding, kRule}) {
    Model model = make_model();
    with_native(rules, [](const Tensor&) -> Tensor { throw Decline("not today"); }).run(model);
    CHECK(model.operator_counts().contains("my.Twice"));
  }
}

TEST_CASE("every sort crosses into a native and back") {
  Options options{.rule_texts = {{"a", R"(dialect toy
    op A(x) op B(x) {words: [string]}
    rule r { A(x) => B(x) {words: @spell(true, 2, 3, "four", f16, [[5, 6]], none)} })"}}};
  options.natives.add(
      "spell", [](bool flag, int64_t integer, double real, const std::string& text, const DataType& type,
                  const std::vector<std::vector<int64_t>>& rows, std::optional<double> absent) {
        const auto sum = static_cast<int64_t>(flag) + integer + static_cast<int64_t>(real) + rows.at(0).at(1);
        return std::vector{std::to_string(sum), text, type.name, std::string(absent ? "some" : "none")};
      });
  Model model("toy");
  Builder build(model);
  build.output("y", build.node("A", {build.input("x", {})}).result());
  Optimizer("toy", options).run(model);
  CHECK(model.text().c_str() == Contains(R"(["12", "four", "f16", "none"])"));
}

TEST_CASE("a native's name is its own") {
  Options options;
  options.natives.add("fill", twice);
  CHECK_THROWS_WITH_AS(options.natives.add("fill", twice), Contains("two natives named @fill"), Error);
  CHECK_THROWS_WITH_AS(Optimizer("onnx", options), Contains("@fill is built in"), Error);
}

}  // namespace
}  // namespace regraft
