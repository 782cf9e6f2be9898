#include <doctest/doctest.h>

#include <regraft/builder.hpp>
#include <regraft/optimizer.hpp>

namespace regraft {
namespace {

using doctest::Contains;

std::vector<std::string> operators_of(const GraphRef& graph) {
  std::vector<std::string> names;
  for (const NodeRef& node : graph.nodes()) names.push_back(node.op());
  return names;
}

TEST_CASE("what is built can be walked, before and after a trip through ONNX") {
  Model built("onnx", 18);
  Builder build(built);
  build.import_opset("com.example", 3);
  const ValueRef x = build.input("x", {"f32", {"batch", 2, {}}});
  const ValueRef flags = build.constant({{2}, std::vector{true, false}}, "flags");
  const NodeRef node = build.node("com.example.Pair", {x, {}, flags},
                                  {{"axes", std::vector{1, 0}},
                                   {"mode", "wrap"},
                                   {"words", Tensor({2}, std::vector<std::string>{"a", "bc"})},
                                   {"scale", 0.5}},
                                  {.results = 2, .name = "pair"});
  build.output("y", node.result(1), {"f16", {3}});
  const Model read = Model::from_bytes(built.to_bytes());

  for (const GraphRef graph : {GraphRef(built), GraphRef(read)}) {
    REQUIRE(operators_of(graph) == std::vector<std::string>{"com.example.Pair"});
    const NodeRef pair = graph.nodes()[0];
    CHECK(pair.name() == "pair");
    CHECK(pair.version() == 3);
    CHECK(graph.inputs() == std::vector{pair.operands()[0]});
    CHECK(graph.inputs()[0].type() == ValueType("f32", {"batch", 2, {}}));
    CHECK(graph.inputs()[0].readers() == std::vector{pair});
    CHECK_FALSE(graph.inputs()[0].constant());
    CHECK_FALSE(pair.operands()[1]);
    CHECK(pair.operands()[2].constant()->elements<bool>() == std::vector{true, false});
    CHECK(graph.outputs() == std::vector{pair.result(1)});
    CHECK(graph.outputs()[0].name() == "y");
    CHECK(graph.outputs()[0].type() == ValueType("f16", {3}));
    CHECK(graph.outputs()[0].producer() == pair);
    const auto attributes = pair.attributes();
    CHECK(std::get<int64_t>(std::get<Literal::List>(attributes.at("axes")).at(0)) == 1);
    CHECK(std::get<std::string>(attributes.at("mode")) == "wrap");
    CHECK(std::get<double>(attributes.at("scale")) == 0.5);
    CHECK(std::get<Tensor>(attributes.at("words")).elements<std::string>().at(1) == "bc");
  }
}

TEST_CASE("a body reads the values around it, and rules reach into it") {
  Model model("onnx", 18);
  Builder build(model);
  const ValueRef x = build.input("x", {"f32", {2}});
  const auto negations = [&](int count) {
    return [&x, count](Builder& body) {
      ValueRef value = body.node("Relu", {x}).result();
      for (int done = 0; done < count; ++done) value = body.node("Neg", {value}).result();
      body.output("", value);
    };
  };
  const NodeRef choice = build.node("If", {build.input("c", {"bool", {}})}, {},
                                    {.bodies = {{"then_branch", negations(1)}, {"else_branch", negations(2)}}});
  build.output("y", choice.result());
  Optimizer("onnx").run(model);

  const auto bodies = GraphRef(model).nodes().at(0).bodies();
  CHECK(operators_of(bodies.find("then_branch")->second) == std::vector<std::string>{"Relu", "Neg"});
  CHECK(operators_of(bodies.find("else_branch")->second) == std::vector<std::string>{"Relu"});
  CHECK(GraphRef(model).outputs()[0].type() == ValueType("f32", {2}));
}

TEST_CASE("a builder refuses what would break the graph, and adds nothing") {
  Model model("toy");
  Model other("toy");
  Builder build(model);
  const ValueRef x = build.input("x", {"f32", {2}});
  const ValueRef stranger = Builder(other).input("x", {});
  const std::string before = model.text();

  CHECK_THROWS_WITH_AS(build.input("x", {}), Contains("is taken"), Error);
  CHECK_THROWS_WITH_AS(build.input("y", {"float", {2}}), Contains("no element type"), Error);
  CHECK_THROWS_WITH_AS(build.input("y", {"f32", {-1}}), Contains("cannot be -1"), Error);
  CHECK_THROWS_WITH_AS(build.constant({{3}, std::vector{1.0F}}), Contains("holds 4 bytes, not 12"), Error);
  CHECK_THROWS_WITH_AS(build.node("Op", {stranger}), Contains("another model"), Error);
  CHECK_THROWS_WITH_AS(build.output("y", x), Contains("cannot be renamed"), Error);
  CHECK_THROWS_WITH_AS(build.output("y", {}), Contains("must be a value"), Error);
  ValueRef inner;
  const auto fail = [&](Builder& body) {
    inner = body.node("Op", {x}).result();
    build.node("Op", {inner});
  };
  CHECK_THROWS_WITH_AS(build.node("Op", {}, {}, {.bodies = {{"body", fail}}}), Contains("another body"), Error);
  CHECK_THROWS_WITH_AS(build.node("Op", {inner}), Contains("removed"), Error);
  CHECK(model.text() == before);
  CHECK(x.readers().empty());
}

TEST_CASE("a cancelled run leaves a model that another can finish") {
  Model model("onnx", 18);
  Builder build(model);
  ValueRef value = build.input("x", {"f32", {2}});
  for (int count = 0; count < 10; ++count) value = build.node("Relu", {value}).result();
  build.output("y", value);
  const Optimizer optimizer("onnx");
  std::stop_source stop;
  const Watch watch{.on_step = [&](const Step&) { stop.request_stop(); }, .cancel = stop.get_token()};

  CHECK_THROWS_AS(optimizer.run(model, {}, watch), Cancelled);
  CHECK(model.operator_counts().at("Relu") == 9);
  model = Model::from_bytes(model.to_bytes());
  optimizer.run(model);
  CHECK(model.operator_counts().at("Relu") == 1);
}

TEST_CASE("mistakes in a text of rules come with their places") {
  try {
    const Optimizer optimizer("toy",
                              {.rule_texts = {{"mine", "dialect toy\nop A(x)\nrule r { A(x) => @nothing(x) }"}}});
    FAIL("no error");
  } catch (const Error& error) {
    REQUIRE(error.diagnostics().size() == 1);
    CHECK(error.diagnostics()[0].file == "mine");
    CHECK(error.diagnostics()[0].line == 3);
    CHECK(error.diagnostics()[0].message == "unknown native `nothing`");
  }
}

}  // namespace
}  // namespace regraft
