#include "engine/formats/onnx/attribute_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/onnx/data_types.hpp"

namespace regraft::engine::onnx {
namespace {

using namespace attribute_proto;  // NOLINT(google-build-using-namespace)

Kind kind_of(const Datum& item) {
  if (item.is<int64_t>() || item.is<bool>() || item.is<ElementType>()) return Kind::integer;
  if (item.is<double>()) return Kind::real;
  if (item.is<std::string>()) return Kind::string;
  if (item.is<Tensor>()) return Kind::tensor;
  return item.is<RegionId>() ? Kind::body : Kind::any;
}

/// The field for one item, or nothing.
std::optional<FieldNumber> field_for(Kind kind) {
  switch (kind) {
    case Kind::boolean:
    case Kind::element_type:
    case Kind::integer: return kInt;
    case Kind::real: return kFloat;
    case Kind::string: return kString;
    case Kind::tensor: return kTensor;
    case Kind::body: return kGraph;
    default: return std::nullopt;
  }
}

[[noreturn]] void throw_inexpressible(const Attribute& attribute) {
  throw Malformed(fmt::format("the attribute {:?} has a value that ONNX cannot hold", attribute.name));
}

FieldNumber value_field(const Attribute& attribute, std::span<const Datum> items) {
  const Kind kind = items.empty() ? attribute.item_kind : kind_of(items.front());
  const auto field = field_for(kind);
  if (!field || std::ranges::any_of(items, [&](const Datum& item) { return kind_of(item) != kind; })) {
    throw_inexpressible(attribute);
  }
  return attribute.value.is<List>() ? list_field(*field) : *field;
}

int64_t integer_value(const Datum& item) {
  if (item.is<bool>()) return item.as<bool>() ? 1 : 0;
  return item.is<ElementType>() ? data_type_of(item.as<ElementType>()).code : item.as<int64_t>();
}

bool is_zero(const Datum& value) {
  return value == Datum(int64_t{0}) || value == Datum(0.0) || value == Datum(std::string());
}

}  // namespace

void write_attribute(Message& node, const Attribute& attribute, TensorWriter& tensors, const BodyWriter& write_body) {
  auto extra = decode_extra<AttributeExtra>(attribute.extra);
  if (attribute.value.is<Unknown>() && !extra.is_opaque) throw_inexpressible(attribute);
  // It was given a value in a graph file, and what it held before would override that.
  if (!attribute.value.is<Unknown>() && extra.is_opaque) extra = {};
  node.message(node_proto::kAttribute, extra.leftovers, [&](Message& out) {
    out.text(kName, attribute.name);
    if (extra.is_opaque) return;
    std::span<const Datum> items = attribute.value.items();
    const FieldNumber field = value_field(attribute, items);
    if (extra.omits_zero && is_zero(attribute.value)) items = {};

    for (size_t position = 0; position < items.size(); ++position) {
      const Datum& item = items[position];
      switch (kind_of(item)) {
        case Kind::integer: out.integer(field, integer_value(item)); break;
        case Kind::real: out.real(field, static_cast<float>(item.as<double>())); break;
        case Kind::string: out.bytes(field, item.as<std::string>()); break;
        case Kind::body: write_body(out, field, item.as<RegionId>()); break;
        default:
          tensors.write(out, field, item.as<Tensor>(), position < extra.tensors.size() ? extra.tensors[position] : "");
      }
    }
    if (!extra.omits_type) out.integer(kType, type_of_field(field));
  });
}

}  // namespace regraft::engine::onnx
