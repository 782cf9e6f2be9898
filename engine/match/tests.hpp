#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/infer/inference.hpp"

// The questions that patterns ask of a graph's structure. Each has an answer whatever the answers to the others,
// so they can be asked in any order, and shared among patterns.
namespace regraft::engine {

/// A way from the subject of a match to an operand: operand `position` of the node that makes `parent`.
struct Path {
  Id<Path> parent;  ///< Nothing for the subject itself.
  uint32_t position = 0;
  uint32_t depth = 0;
};
using PathId = Id<Path>;

/// What a pattern says of a node. All that it leaves unsaid must be absent, unread or at its default.
struct Coverage {
  size_t operands = 0;
  size_t results = 0;
  bool has_all_attributes = false;
  std::vector<std::string_view> attributes;

  explicit Coverage(const NodePattern& pattern);
  Coverage() = default;
  /// Whether the pattern speaks of the attribute by name, or as the operand that it stands for.
  [[nodiscard]] bool mentions(const AttributeDeclaration& attribute) const;
  bool operator==(const Coverage&) const = default;
};

/// A part of a node that a pattern does not cover.
struct Excess {
  enum class Form : uint8_t { matched_result, read_result, operand, attribute };

  Form form = Form::operand;
  size_t position = 0;  ///< Among the node's own.
};

/// The first one, for a node that is matched at its result `value`.
std::optional<Excess> excess_of(const Knowledge& known, const DeclaredNode& view, ValueId value,
                                const Coverage& coverage);

struct Test {
  /// In the order in which they are best asked.
  enum class Form : uint8_t {

    is_among,  ///< Whether the producer has one of `declarations`.
    is_present,
    is_constant,  ///< Or absent.
    attribute,    ///< Gives the producer's attribute `name`.
    holds,        ///< Whether it is `literal`.
    is_covered,
  };

  Form form = Form::is_among;
  PathId path;
  std::vector<uint32_t> declarations;  ///< Their indices, sorted.
  std::string_view name;
  Datum literal;
  Coverage coverage;

  bool operator==(const Test&) const = default;
  friend size_t hash_value(const Test& test);
};
using TestId = Id<Test>;

/// Gives equal paths and equal tests one id.
class TestTable {
 public:
  static constexpr PathId kSubject{0};

  PathId path(PathId parent, size_t position);
  TestId intern(Test test);

  const Path& operator[](PathId id) const { return paths_[id.index()]; }
  const Test& operator[](TestId id) const { return tests_[id.index()]; }
  [[nodiscard]] size_t size() const { return tests_.size(); }

  /// What lies at the end of a path, or `none`.
  [[nodiscard]] Datum follow(const Inference& inference, PathId path, const Datum& subject) const {
    if (path == kSubject) return subject;
    const ValueId value = operand_at(inference.known().graph(), path, subject);
    return value ? Datum(value) : stand_in(inference, path, subject);
  }
  /// The declared node that makes it, or nothing.
  [[nodiscard]] NodeId producer(const Inference& inference, PathId path, const Datum& subject) const {
    const Graph& graph = inference.known().graph();
    const ValueId value = value_at(graph, path, subject);
    const NodeId node = value ? graph[value].producer : NodeId();
    return inference.declaration(node) != nullptr ? node : NodeId();
  }
  [[nodiscard]] Datum answer(const Inference& inference, TestId id, const Datum& subject) const;

 private:
  [[nodiscard]] ValueId value_at(const Graph& graph, PathId path, const Datum& subject) const {
    if (path != kSubject) return operand_at(graph, path, subject);
    return subject.is<ValueId>() ? subject.as<ValueId>() : ValueId();
  }
  [[nodiscard]] ValueId operand_at(const Graph& graph, PathId path, const Datum& subject) const {
    const ValueId above = value_at(graph, (*this)[path].parent, subject);
    const NodeId reader = above ? graph[above].producer : NodeId();
    return reader ? graph.operand(reader, (*this)[path].position) : ValueId();
  }
  /// For an operand that is omitted: the attribute in its place, or `none`.
  [[nodiscard]] Datum stand_in(const Inference& inference, PathId path, const Datum& subject) const;

  std::vector<Path> paths_{Path()};
  std::vector<Test> tests_;
  boost::unordered_flat_map<std::pair<PathId, size_t>, PathId> path_ids_;
  boost::unordered_flat_map<Test, TestId> test_ids_;
};

}  // namespace regraft::engine
