#include "engine/graph/graph.hpp"

#include <doctest/doctest.h>

#include <array>
#include <regraft/error.hpp>

#include "engine/graph/order.hpp"

namespace regraft::engine {
namespace {

struct Chain {
  Graph graph{"toy"};
  OperatorId step = graph.intern(Operator{"", "Step", 1});
  ValueId input = graph.add_input(graph.main());

  ValueId after(ValueId value) { return graph[graph.add_node(graph.main(), step, std::array{value}, 1)].results[0]; }
};

TEST_CASE_FIXTURE(Chain, "texts of any length come back whole, and stay where they are") {
  std::vector<std::pair<std::string, TextId>> stored;
  for (const size_t length : {0, 1, 254, 255, 256, 65'000, 65'526, 65'527, 65'528, 3, 200'000, 3}) {
    const std::string text(length, static_cast<char>('a' + stored.size()));
    stored.emplace_back(text, graph.store(text));
  }
  const char* early = graph[stored[1].second].data();
  for (int count = 0; count < 1000; ++count) graph.store(std::string(100, 'x'));
  for (const auto& [text, id] : stored) CHECK(graph[id] == text);
  CHECK(graph[stored[1].second].data() == early);
}

TEST_CASE_FIXTURE(Chain, "uses move with their counts") {
  const ValueId first = after(input);
  const ValueId second = after(first);
  graph.set_outputs(graph.main(), std::array{first, second});
  graph.replace_uses(first, input);
  CHECK(graph[first].use_count == 0);
  CHECK(graph[input].use_count == 3);
  CHECK(graph[input].sink_use_count == 1);
  CHECK(graph.operand(graph[second].producer, 0) == input);
}

TEST_CASE_FIXTURE(Chain, "a draft reads nothing until it is attached") {
  const NodeId draft = graph.add_draft(graph.main(), step, std::array{input}, 1, {});
  CHECK(graph[input].use_count == 0);
  CHECK(schedule(graph, graph.main()).empty());
  graph.attach(draft);
  CHECK(graph[input].use_count == 1);
  CHECK(schedule(graph, graph.main()) == std::vector{draft});
}

TEST_CASE_FIXTURE(Chain, "a chain deeper than any stack is ordered") {
  constexpr size_t kLength = 50'000;
  std::vector<NodeId> nodes;
  nodes.reserve(kLength);
  ValueId last = input;
  for (size_t added = 0; added < kLength; ++added)
    nodes.push_back(graph.add_node(graph.main(), step, std::array{ValueId()}, 1));
  std::ranges::reverse(nodes);
  for (const NodeId node : nodes) graph.set_operand(node, 0, std::exchange(last, graph[node].results[0]));
  CHECK(schedule(graph, graph.main()) == nodes);
}

TEST_CASE_FIXTURE(Chain, "a cycle is an error") {
  const ValueId first = after(input);
  graph.set_operand(graph[first].producer, 0, after(first));
  CHECK_THROWS_AS(number_nodes(graph, [](NodeId /*node*/) {}), Error);
}

}  // namespace
}  // namespace regraft::engine
