#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string_view>

#include "engine/formats/onnx/encoder.hpp"
#include "engine/graph/graph.hpp"

// ValueInfoProto and the types within it.
namespace regraft::engine::onnx {

class TypeReader {
 public:
  explicit TypeReader(Graph& graph) : graph_(graph) {}

  TypeId read(std::string_view info);

 private:
  TensorType read_type(std::string_view message);
  Dim read_dim(std::string_view dim);

  Graph& graph_;
  // Thousands of values share a few types, and those a few names.
  boost::unordered_flat_map<std::string, TypeId> types_;
  boost::unordered_flat_map<std::string, Dim> symbols_;
};

/// Whether it states a type that TensorType cannot: no tensor, or one of an element type that we lack.
bool has_foreign_type(std::string_view info);

/// Writes `type` over the `stored` ValueInfoProto, which may be empty. What `type` leaves unknown stays as stored.
void write_value_info(Message& parent, FieldNumber number, std::string_view name, const TensorType& type,
                      std::string_view stored);

}  // namespace regraft::engine::onnx
