#include "engine/author/dot.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "engine/author/notation.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kWidestLine = 60;

/// Graphviz reads escapes and HTML's entities in a label.
std::string label(const std::vector<std::string>& lines) {
  std::vector<std::string> escaped;
  for (const std::string& line : lines) {
    std::string& text = escaped.emplace_back(shortened(line, kWidestLine));
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "\"", "\\\"");
    boost::replace_all(text, "&", "&amp;");
  }
  return fmt::format("label=\"{}\"", fmt::join(escaped, "\\n"));
}

std::vector<bool> neighbourhood(const Graph& graph, NodeId centre, size_t radius) {
  std::vector<bool> is_near(graph.node_ids().size(), !centre);
  std::vector<NodeId> found;
  const auto add = [&](NodeId node) {
    if (!node || is_near[node.index()] || graph[node].is_sink()) return;
    is_near[node.index()] = true;
    found.push_back(node);
  };
  add(centre);
  for (size_t next = 0; radius > 0 && next < found.size(); --radius) {
    for (const size_t end = found.size(); next < end; ++next) {
      for (const ValueId operand : graph.operands(found[next])) add(operand ? graph[operand].producer : NodeId());
      for (const ValueId result : graph[found[next]].results) graph.for_each_user(result, add);
    }
  }
  return is_near;
}

class Drawing {
 public:
  Drawing(const Knowledge& known, NodeId centre, size_t radius)
      : known_(known), graph_(known.graph()), centre_(centre), is_shown_(neighbourhood(graph_, centre, radius)) {}

  std::string text() {
    std::string vertices;
    for (const RegionId root : graph_.roots())
      vertices += root == graph_.main() ? region(root) : cluster(root, "function " + name_text(graph_[root].name));
    return fmt::format(
        "digraph model {{\n  graph [fontname=\"sans-serif\"]\n  edge [fontname=\"sans-serif\", fontsize=9]\n"
        "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=rounded]\n{}{}}}\n",
        vertices, edges_);
  }

 private:
  [[nodiscard]] bool is_shown(NodeId node) const { return node && is_shown_[node.index()]; }

  std::string cluster(RegionId id, const std::string& title) {
    const std::string inside = region(id);
    return inside.empty() ? ""
                          : fmt::format("  subgraph cluster_{} {{\n  {}\n{}  }}\n", id.index(), label({title}), inside);
  }

  std::string region(RegionId id) {
    std::string vertices;
    const auto add_terminal = [&](const std::string& vertex, ValueId value) {
      vertices += fmt::format("  {} [{}, shape=ellipse]\n", vertex, label({label_of(graph_, value)}));
    };
    for (const ValueId input : graph_[id].inputs) {
      bool is_read = !centre_;
      graph_.for_each_user(input, [&](NodeId user) { is_read = is_read || is_shown(user); });
      if (is_read && terminals_.insert(input).second) add_terminal(fmt::format("v{}", input.index()), input);
    }
    for (const NodeId each : graph_[id].nodes) {
      if (!graph_[each].alive) continue;
      if (is_shown(each)) vertices += node(each);
      for (const Attribute& attribute : graph_.attributes_of(each)) {
        if (!attribute.value.is<RegionId>()) continue;
        vertices += cluster(attribute.value.as<RegionId>(),
                            fmt::format("{} of {}", name_text(attribute.name), name_of(graph_, each).text));
      }
    }
    for (const UseId use : graph_[graph_[id].sink].operands) {
      const ValueId value = graph_[use].value;
      if (!value || (centre_ && !is_shown(graph_[value].producer))) continue;
      const std::string vertex = fmt::format("out{}", use.index());
      add_terminal(vertex, value);
      add_edge(value, vertex);
      if (const NodeId owner = graph_[id].owner; is_shown(owner))
        edges_ += fmt::format("  {} -> n{} [style=dashed]\n", vertex, owner.index());
    }
    return vertices;
  }

  /// Constants stand in the label, where they take less room.
  std::string node(NodeId id) {
    const std::string vertex = fmt::format("n{}", id.index());
    const StepNode spelled = Notation{[&](ValueId value) { return label_of(graph_, value); }}.node(graph_, id);
    std::vector<std::string> lines{spelled.op};
    if (const std::string name = name_of(graph_, id).name; !name.empty()) lines.push_back(name_text(name));
    lines.insert(lines.end(), spelled.attributes.begin(), spelled.attributes.end());
    for (const ValueId operand : graph_.operands(id)) {
      if (operand && graph_[operand].data) {
        lines.push_back(detailed_text(known_, operand));
      } else if (operand) {
        add_edge(operand, vertex);
      }
    }
    size_t hidden = 0;
    for (const ValueId result : graph_[id].results)
      graph_.for_each_user(result, [&](NodeId user) { hidden += is_shown(user) || graph_[user].is_sink() ? 0 : 1; });
    if (hidden > 0) {
      edges_ += fmt::format("  more{0} [label=\"{1} more\", shape=plain]\n  {2} -> more{0} [style=dotted]\n",
                            id.index(), hidden, vertex);
    }
    return fmt::format("  {} [{}{}]\n", vertex, label(lines), id == centre_ ? ", penwidth=3" : "");
  }

  void add_edge(ValueId value, const std::string& target) {
    const NodeId producer = graph_[value].producer;
    const std::string source =
        is_shown(producer) ? fmt::format("n{}", producer.index()) : fmt::format("v{}", value.index());
    if (!is_shown(producer) && terminals_.insert(value).second)
      edges_ += fmt::format("  {} [{}, shape=plain]\n", source, label({label_of(graph_, value)}));
    const TensorType& type = known_[value].type;
    edges_ += fmt::format("  {} -> {} [{}]\n", source, target,
                          label({type == TensorType() ? "" : ' ' + Notation().text(type)}));
  }

  const Knowledge& known_;
  const Graph& graph_;
  NodeId centre_;
  std::vector<bool> is_shown_;
  std::set<ValueId> terminals_;  ///< Those that have a vertex of their own.
  std::string edges_;            ///< They come last, since an edge in a cluster would pull its ends in.
};

}  // namespace

std::string dot_text(const Knowledge& known, NodeId centre, size_t radius) {
  return Drawing(known, centre, radius).text();
}

}  // namespace regraft::engine
