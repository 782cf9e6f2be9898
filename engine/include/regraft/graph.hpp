#pragma once

#include <optional>
#include <regraft/literal.hpp>
#include <regraft/model.hpp>

// Handles into a model, cheap to copy. They follow it when it is moved, and hold until it is rewritten or destroyed.
namespace regraft {

/// A number, a name such as "batch", or unknown.
using Size = std::variant<std::monostate, int64_t, std::string>;

struct ValueType {
  std::string element;                     ///< As rules spell it: "f32". Empty where it is unknown.
  std::optional<std::vector<Size>> shape;  ///< Nothing where the rank is unknown.

  ValueType() = default;
  explicit ValueType(std::string element_type) : element(std::move(element_type)) {}
  ValueType(std::string element_type, std::vector<Size> sizes)
      : element(std::move(element_type)), shape(std::move(sizes)) {}
  bool operator==(const ValueType&) const = default;
};

namespace detail {

struct Handles;

class Handle {
 public:
  bool operator==(const Handle&) const = default;

 protected:
  friend struct Handles;
  Model::State* state_ = nullptr;  // NOLINT(readability-identifier-naming)
  uint32_t index_ = 0;             // NOLINT(readability-identifier-naming)
};

}  // namespace detail

class GraphRef;
class NodeRef;

/// An input, a constant or a node's result. The default one stands for an omitted operand, and has nothing to ask.
class REGRAFT_API ValueRef : public detail::Handle {
 public:
  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] std::string name() const;
  /// As it was stated, or after a run as it was inferred.
  [[nodiscard]] ValueType type() const;
  /// Nothing unless it is a constant.
  [[nodiscard]] std::optional<Tensor> constant() const;
  [[nodiscard]] std::optional<NodeRef> producer() const;
  /// Each once, oldest first, those in bodies included.
  [[nodiscard]] std::vector<NodeRef> readers() const;
};

class REGRAFT_API NodeRef : public detail::Handle {
 public:
  /// `Conv`, or `com.example.Fused` outside the dialect's own domain.
  [[nodiscard]] std::string op() const;
  /// Of the operator set that gives `op` its meaning.
  [[nodiscard]] int version() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::vector<ValueRef> operands() const;
  [[nodiscard]] std::vector<ValueRef> results() const;
  /// Throws an Error past the last one.
  [[nodiscard]] ValueRef result(size_t position = 0) const;
  /// Those that it states, without its bodies. One that no Literal can hold is `none`.
  [[nodiscard]] std::map<std::string, Literal> attributes() const;
  /// By the name of their attribute.
  [[nodiscard]] std::multimap<std::string, GraphRef> bodies() const;

 private:
  friend struct detail::Handles;
  NodeRef() = default;
};

/// A model's main graph, or a node's body.
class REGRAFT_API GraphRef : public detail::Handle {
 public:
  explicit GraphRef(const Model& model);

  [[nodiscard]] std::vector<ValueRef> inputs() const;
  [[nodiscard]] std::vector<ValueRef> outputs() const;
  /// Each after all that it reads. Those in bodies are not among them.
  [[nodiscard]] std::vector<NodeRef> nodes() const;

 private:
  friend struct detail::Handles;
  GraphRef() = default;
};

}  // namespace regraft
