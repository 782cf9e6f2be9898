#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/string_pool.hpp"
#include "engine/base/text_pool.hpp"
#include "engine/graph/datum.hpp"

// Nodes and values are small, and hold by id what takes room: `graph[value.name]`. Where such an id refers to nothing,
// that gives an empty one. Every string_view here points into the graph's own pool or into something that it keeps
// alive. Every `extra` is the format's: whatever it read and the graph has no field for, in an encoding of its own. The
// engine never looks inside one, and what the engine builds has none.
namespace regraft::engine {

struct Operator {
  std::string_view domain;  ///< Empty for the dialect's own.
  std::string_view name;
  int version = 0;  ///< Of the operator set that gives the name its meaning.

  auto operator<=>(const Operator&) const = default;
};

struct Attribute {
  std::string_view name;
  /// A RegionId for a body. Unknown for what the graph cannot express, which makes the node opaque to rules.
  Datum value;
  Kind item_kind = Kind::any;  ///< Of a list, which cannot tell when it is empty.
  std::string_view extra;
};

using Attributes = std::vector<Attribute>;
using AttributesId = Id<Attributes>;
using TensorId = Id<Tensor>;
using TypeId = Id<TensorType>;

struct Node {
  OperatorId op;  ///< Nothing for a region's sink.
  RegionId region;
  IdRange<UseId> operands;
  IdRange<ValueId> results;
  uint32_t order : 31 = 0;  ///< See order.hpp.
  bool alive : 1 = true;
  AttributesId attributes;
  TextId name;
  TextId extra;

  [[nodiscard]] bool is_sink() const { return !op; }
};

enum class ValueKind : uint8_t {
  result,    ///< Of `producer`.
  omitted,   ///< The place of an optional result that `producer` does not compute.
  constant,  ///< `data`, always.
  input,     ///< Comes from outside. `data`, if any, is only a default or a starting state.
};

struct Value {
  ValueKind kind = ValueKind::result;
  bool alive = true;
  bool pinned = false;  ///< Something besides the nodes refers to its name, so it stays, under that name.
  RegionId region;
  NodeId producer;
  UseId first_use;
  uint32_t use_count = 0;
  uint32_t sink_use_count = 0;  ///< How many of the uses are as a region's output.
  TensorId data;
  TypeId stated;  ///< What the file says or will say, which inference does not take on trust.
  TextId name;
  TextId extra;
};

/// One operand of one node, and a link in its value's list of uses.
struct Use {
  ValueId value;  ///< Nothing for an omitted operand.
  NodeId user;
  UseId previous;
  UseId next;
};

struct OpsetImport {
  std::string_view domain;
  int version = 0;
};

/// The main graph, a function, or a node's body. A body's nodes may read the values of the regions around it.
struct Region {
  RegionId parent;  ///< Nothing for the main graph and for functions, which are the roots.
  NodeId owner;     ///< The node whose attribute this is.
  NodeId sink;      ///< Its operands are the region's outputs.
  std::vector<ValueId> inputs;
  std::vector<ValueId> stored;      ///< Values that no node makes, other than plain inputs. Dead ones stay listed.
  std::vector<NodeId> nodes;        ///< In order of creation, without the sink. Dead ones stay listed.
  std::vector<OpsetImport> opsets;  ///< Of a root.
  std::string_view name;
  std::string_view extra;
};

/// A model: attributed nodes over values in single assignment. Ids and references stay valid for good.
class Graph {
 public:
  explicit Graph(std::string_view dialect_name);
  Graph(Graph&&) noexcept = default;
  Graph& operator=(Graph&&) noexcept = default;
  ~Graph() = default;

  std::string_view dialect;
  std::string_view extra;
  size_t file_size = 0;  ///< Of all the files that it was read from.
  bool edited = false;   ///< Whether it has been through a pipeline that does anything. If not, it is written as read.

  bool has_checked_names = false;  ///< Whether it is known that no two values of one region share a name.

  Node& operator[](NodeId id) { return nodes_[id]; }
  Value& operator[](ValueId id) { return values_[id]; }
  Region& operator[](RegionId id) { return regions_[id]; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  const Value& operator[](ValueId id) const { return values_[id]; }
  const Region& operator[](RegionId id) const { return regions_[id]; }
  const Use& operator[](UseId id) const { return uses_[id]; }
  const Operator& operator[](OperatorId id) const { return operators_[id]; }
  const Attributes& operator[](AttributesId id) const { return attributes_.or_default(id); }
  const Tensor& operator[](TensorId id) const { return tensors_.or_default(id); }
  const TensorType& operator[](TypeId id) const { return types_.or_default(id); }
  std::string_view operator[](TextId id) const { return texts_[id]; }

  /// For a node or a value.
  template <class Tag>
  [[nodiscard]] std::string_view name_of(Id<Tag> id) const {
    return texts_[(*this)[id].name];
  }
  template <class Tag>
  [[nodiscard]] std::string_view extra_of(Id<Tag> id) const {
    return texts_[(*this)[id].extra];
  }
  [[nodiscard]] const Tensor& data_of(ValueId value) const { return (*this)[values_[value].data]; }
  [[nodiscard]] const TensorType& stated_type(ValueId value) const { return (*this)[values_[value].stated]; }
  [[nodiscard]] const Attributes& attributes_of(NodeId node) const { return (*this)[nodes_[node].attributes]; }
  /// Null if there is none of that name.
  [[nodiscard]] const Attribute* attribute(NodeId node, std::string_view name) const;

  /// Dead ones and sinks included.
  [[nodiscard]] IdRange<NodeId> node_ids() const { return nodes_.ids(); }
  [[nodiscard]] IdRange<ValueId> value_ids() const { return values_.ids(); }
  [[nodiscard]] IdRange<RegionId> region_ids() const { return regions_.ids(); }
  [[nodiscard]] IdRange<OperatorId> operator_ids() const { return operators_.ids(); }
  [[nodiscard]] IdRange<AttributesId> attributes_ids() const { return attributes_.ids(); }
  [[nodiscard]] IdRange<TensorId> tensor_ids() const { return tensors_.ids(); }
  /// The main graph, which always exists, and then the functions.
  [[nodiscard]] const std::vector<RegionId>& roots() const { return roots_; }
  [[nodiscard]] RegionId main() const { return roots_.front(); }
  [[nodiscard]] RegionId root_of(RegionId region) const {
    while (regions_[region].parent) region = regions_[region].parent;
    return region;
  }
  /// Whether `inner` is `outer` or lies within it.
  [[nodiscard]] bool encloses(RegionId outer, RegionId inner) const {
    while (inner && inner != outer) inner = regions_[inner].parent;
    return inner == outer;
  }

  /// How many live nodes have the operator.
  [[nodiscard]] size_t count_of(OperatorId op) const { return operator_counts_[op.index()]; }

  /// Nothing where the operand is omitted or lies past the last one.
  [[nodiscard]] ValueId operand(NodeId node, size_t position) const {
    const IdRange<UseId> uses = nodes_[node].operands;
    return position < uses.size() ? uses_[uses[position]].value : ValueId();
  }
  [[nodiscard]] std::vector<ValueId> operands(NodeId node) const;
  [[nodiscard]] std::vector<ValueId> outputs(RegionId region) const { return operands(regions_[region].sink); }
  [[nodiscard]] std::vector<RegionId> bodies(NodeId node) const {
    return nodes_[node].attributes ? bodies_among(attributes_of(node)) : std::vector<RegionId>();
  }
  /// Whether the value has a reader or is pinned.
  [[nodiscard]] bool is_needed(ValueId value) const { return values_[value].use_count > 0 || values_[value].pinned; }

  /// Calls `visit(NodeId)` once for each use. It must not change the value's uses.
  template <class Visit>
  void for_each_user(ValueId value, const Visit& visit) const {
    for (UseId use = values_[value].first_use; use; use = uses_[use].next) visit(uses_[use].user);
  }

  std::string_view intern(std::string_view text) { return strings_.intern(text); }
  /// The operator's strings are copied.
  OperatorId intern(const Operator& op);
  TextId store(std::string_view text) { return texts_.add(text); }
  /// Many values may share one.
  TypeId store(TensorType type) { return type == TensorType() ? TypeId() : types_.add(std::move(type)); }
  void keep_alive(std::shared_ptr<const void> storage) { kept_alive_.push_back(std::move(storage)); }

  /// A body within `parent`, or with no parent a function.
  RegionId add_region(RegionId parent);
  ValueId add_input(RegionId region);
  /// A constant, or as an `input` a stored value that rules must not rely on. It is not added to `inputs`.
  ValueId add_stored(RegionId region, Tensor data, ValueKind kind = ValueKind::constant);
  /// Operands may be left as nothing and set later. The node becomes the owner of its bodies.
  NodeId add_node(RegionId region, OperatorId op, std::span<const ValueId> operands, size_t result_count,
                  Attributes attributes = {});
  /// A draft can be looked at, but it is not alive, and reads nothing, until it is attached.
  NodeId add_draft(RegionId region, OperatorId op, std::span<const ValueId> operands, size_t result_count,
                   Attributes attributes);
  ValueId add_draft(RegionId region, Tensor constant);
  void attach(NodeId draft);
  void attach(ValueId constant);
  /// For a live node.
  void set_operator(NodeId node, OperatorId op);
  void set_operand(NodeId node, size_t position, ValueId value);
  void set_outputs(RegionId region, std::span<const ValueId> outputs);
  void replace_uses(ValueId old_value, ValueId new_value);

  /// Removes the node, its results and the bodies that it owns. Appends each value that loses a use to `released`.
  void remove_node(NodeId node, std::vector<ValueId>& released);
  void remove_constant(ValueId value);
  /// Frees what a draft that will never be attached holds.
  void discard(NodeId draft);
  /// Moves a body's nodes and constants into the region around it.
  void hoist(RegionId body);

 private:
  struct OperatorHash {
    size_t operator()(const Operator& op) const { return std::hash<std::string_view>()(op.name) + op.version; }
  };

  static std::vector<RegionId> bodies_among(const Attributes& attributes);
  TensorId store(Tensor data) { return data ? tensors_.add(std::move(data)) : TensorId(); }
  void link(UseId use, ValueId value);
  void unlink(UseId use);

  StringPool strings_;
  TextPool texts_;
  std::vector<std::shared_ptr<const void>> kept_alive_;
  IdTable<NodeId, Node> nodes_;
  IdTable<ValueId, Value> values_;
  IdTable<UseId, Use> uses_;
  IdTable<RegionId, Region> regions_;
  IdTable<AttributesId, Attributes> attributes_;
  IdTable<TensorId, Tensor> tensors_;
  IdTable<TypeId, TensorType> types_;
  IdTable<OperatorId, Operator> operators_;
  std::unordered_map<Operator, OperatorId, OperatorHash> operator_ids_;
  std::vector<size_t> operator_counts_;
  std::vector<RegionId> roots_;
};

/// That of a constant's data, and otherwise the stated one.
TensorType evident_type(const Graph& graph, ValueId value);
/// `Conv`, or `com.example.Fused` outside the dialect's own domain.
std::string qualified_name(const Operator& op);
/// For messages: the operator, and the name of the node or of its result.
std::string describe(const Graph& graph, NodeId node);

}  // namespace regraft::engine
