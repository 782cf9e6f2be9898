#pragma once

#include <functional>
#include <regraft/graph.hpp>

namespace regraft {

class Builder;

struct NodeOptions {
  size_t results = 1;
  std::string name;
  /// By attribute. Each function builds one body, which may read the values around it.
  std::map<std::string, std::function<void(Builder&)>> bodies;
};

/// Adds to a model's main graph, or to a body. Values get names of their own where they are given none.
/// A mistake is an Error, and adds nothing.
class REGRAFT_API Builder : public detail::Handle {
 public:
  explicit Builder(Model& model);

  /// For operators whose names begin with `domain` and a dot. Without it their version is 1.
  void import_opset(const std::string& domain, int version);
  ValueRef input(const std::string& name, const ValueType& type);
  /// The elements are copied.
  ValueRef constant(const Tensor& contents, const std::string& name = {});
  NodeRef node(const std::string& op, const std::vector<ValueRef>& operands,
               const std::map<std::string, Literal>& attributes = {}, const NodeOptions& options = {});
  /// Gives the value that name, unless it is empty. A run infers the type if it is not given.
  void output(const std::string& name, ValueRef value, const ValueType& type = {});

 private:
  friend struct detail::Handles;
  Builder() = default;
};

}  // namespace regraft
