#include "engine/formats/onnx/value_info.hpp"

#include <algorithm>
#include <array>

#include "engine/formats/onnx/data_types.hpp"
#include "engine/formats/onnx/extras.hpp"

namespace regraft::engine::onnx {
namespace {

// Converters write these for every size that is not fixed, so two of them need not be equal.
constexpr auto kNamesOfNothing = std::to_array<std::string_view>({"", "?", "*", "-1", "None"});
// A name is written again for each value that has that size.
constexpr size_t kLongestName = 1024;

Blobs dims_of(std::string_view shape) {
  Blobs dims;
  for (const Field& field : Fields(shape)) {
    if (field.number == shape_proto::kDim) dims.push_back(field.bytes());
  }
  return dims;
}

void write_dim(Message& out, const Dim& dim) {
  if (dim.is_static()) {
    out.drop(dim_proto::kParam);
    out.integer(dim_proto::kValue, dim.value());
  } else if (!dim.name().empty()) {
    out.drop(dim_proto::kValue);
    out.bytes(dim_proto::kParam, dim.name());
  }
}

void write_shape(Message& tensor_type, const Shape& shape, std::string_view stored) {
  Blobs stored_dims = dims_of(stored);
  if (stored_dims.size() != shape.size()) stored_dims.clear();
  tensor_type.message(tensor_type_proto::kShape, stored, [&](Message& out) {
    out.drop(shape_proto::kDim);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string_view stored_dim = stored_dims.empty() ? std::string_view() : stored_dims[axis];
      out.message(shape_proto::kDim, stored_dim, [&](Message& dim) { write_dim(dim, shape[axis]); });
    }
  });
}

void write_tensor_type(Message& type_message, const TensorType& type, std::string_view stored) {
  type_message.message(type_proto::kTensorType, stored, [&](Message& out) {
    out.integer(tensor_type_proto::kElementType, data_type_of(type.element).code);
    if (type.shape) write_shape(out, *type.shape, bytes_of(stored, tensor_type_proto::kShape));
  });
}

}  // namespace

TypeId TypeReader::read(std::string_view info) {
  const std::string_view message = bytes_of(info, value_info_proto::kType);
  const auto [entry, is_new] = types_.try_emplace(std::string(message));
  if (is_new) entry->second = graph_.store(read_type(message));
  return entry->second;
}

TensorType TypeReader::read_type(std::string_view message) {
  const std::string_view tensor = bytes_of(message, type_proto::kTensorType);
  TensorType type;
  if (const DataType* known = find_data_type(integer_of(tensor, tensor_type_proto::kElementType))) {
    type.element = known->element;
  }
  if (const auto shape = find_field(tensor, tensor_type_proto::kShape)) {
    type.shape.emplace();
    for (const std::string_view dim : dims_of(shape->bytes())) type.shape->push_back(read_dim(dim));
  }
  return type;
}

Dim TypeReader::read_dim(std::string_view dim) {
  Dim size;
  for (const Field& field : Fields(dim)) {
    if (field.number == dim_proto::kValue) {
      size = field.integer() < 0 ? Dim() : Dim(field.integer());
    } else if (field.number == dim_proto::kParam) {
      const std::string_view name = field.bytes();
      const auto [symbol, is_new] = symbols_.try_emplace(std::string(name));
      if (is_new && name.size() <= kLongestName && std::ranges::count(kNamesOfNothing, name) == 0)
        symbol->second = Dim::named(name);
      size = symbol->second;
    }
  }
  return size;
}

bool has_foreign_type(std::string_view info) {
  for (const Field& field : Fields(bytes_of(info, value_info_proto::kType))) {
    if (field.number == type_proto::kDenotation) continue;
    if (field.number != type_proto::kTensorType) return true;
    const int64_t code = integer_of(field.bytes(), tensor_type_proto::kElementType);
    return code != 0 && find_data_type(code) == nullptr;
  }
  return false;
}

void write_value_info(Message& parent, FieldNumber number, std::string_view name, const TensorType& type,
                      std::string_view stored) {
  parent.message(number, stored, [&](Message& info) {
    info.bytes(value_info_proto::kName, name);
    if (type.element == ElementType::unknown || has_foreign_type(stored)) return;
    const std::string_view stored_type = bytes_of(stored, value_info_proto::kType);
    info.message(value_info_proto::kType, stored_type,
                 [&](Message& out) { write_tensor_type(out, type, bytes_of(stored_type, type_proto::kTensorType)); });
  });
}

}  // namespace regraft::engine::onnx
