#include "engine/formats/onnx/attribute_reader.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/formats/onnx/extras.hpp"
#include "engine/formats/onnx/tensor_reader.hpp"

namespace regraft::engine::onnx {
namespace {

using namespace attribute_proto;  // NOLINT(google-build-using-namespace)

constexpr FieldNumber kNoField = 0;
/// By field number, from `kFloat`.
constexpr std::array kKinds{Kind::real, Kind::integer, Kind::string, Kind::tensor, Kind::body};

class AttributeReader {
 public:
  AttributeReader(Source& source, std::string_view message, const BodyReader& read_body)
      : source_(source), message_(message), read_body_(read_body) {}

  Attribute read() {
    find_value_field();
    Attribute attribute;
    attribute.value = value_field_ == kNoField ? Datum(Unknown()) : read_value();
    if (attribute.value.is<List>()) attribute.item_kind = item_kind();

    extra_.is_opaque = attribute.value.is<Unknown>();
    std::string leftovers;
    for (const Field& field : Fields(message_)) {
      if (field.number == kName) {
        attribute.name = source_.keep(take_text(field, leftovers));
      } else if (extra_.is_opaque || (field.number != value_field_ && field.number != kType)) {
        leftovers += field.whole;
      }
    }
    leftovers = self_contained(source_, Proto::attribute, leftovers);
    extra_.leftovers = leftovers;
    if (!std::ranges::all_of(tensor_extras_, &std::string::empty)) {
      extra_.tensors.assign(tensor_extras_.begin(), tensor_extras_.end());
    }
    attribute.extra = source_.keep(encode_extra(std::move(extra_)));
    return attribute;
  }

 private:
  /// The first IR version had no `type`, so there the field that is present tells.
  void find_value_field() {
    std::optional<int64_t> type;
    bool is_reference = false;
    bool is_ambiguous = false;
    for (const Field& field : Fields(message_)) {
      if (field.number == kType) type = field.integer();
      if (field.number == kReference) is_reference = !field.bytes().empty();
      if (field.number < kFloat || field.number > kGraphs) continue;
      is_ambiguous = is_ambiguous || (value_field_ != kNoField && value_field_ != field.number);
      value_field_ = field.number;
    }
    extra_.omits_type = !type;
    if (type) {
      const bool is_supported = *type >= type_of_field(kFloat) && *type <= type_of_field(kGraphs);
      value_field_ = is_supported ? field_of_type(*type) : kNoField;
    }
    if (is_reference || (is_ambiguous && !type)) value_field_ = kNoField;
  }

  [[nodiscard]] Kind item_kind() const { return kKinds.at((value_field_ - kFloat) % kKinds.size()); }

  Datum read_value() {
    List items;
    for (const Field& field : Fields(message_)) {
      if (field.number == value_field_) read_items(field, items);
    }
    if (has_opaque_tensor_) return Unknown();
    if (value_field_ >= kFloats) return items;
    if (items.size() > 1) throw Malformed("it is damaged: an attribute has its value twice");
    if (!items.empty()) return std::move(items.front());
    extra_.omits_zero = true;
    switch (value_field_) {
      case kFloat: return 0.0;
      case kInt: return int64_t{0};
      case kString: return std::string();
      default: return Unknown();
    }
  }

  void read_items(const Field& field, List& items) {
    if (value_field_ <= kInt && field.type == WireType::length_delimited) {
      throw Malformed("it is damaged: an attribute's single number is packed as a list");
    }
    switch (item_kind()) {
      case Kind::integer: field.for_each_integer([&](int64_t value) { items.emplace_back(value); }); break;
      case Kind::real: read_floats(field.items(WireType::fixed32), items); break;
      case Kind::string: items.emplace_back(std::string(field.bytes())); break;
      case Kind::body: items.emplace_back(read_body_(field.bytes())); break;
      default: {
        StoredTensor tensor = read_tensor(source_, field.bytes(), TensorPlace::attribute);
        has_opaque_tensor_ = has_opaque_tensor_ || !tensor.data;
        items.emplace_back(std::move(tensor.data));
        tensor_extras_.push_back(std::move(tensor.extra));
      }
    }
  }

  static void read_floats(std::string_view bytes, List& items) {
    for (size_t offset = 0; offset < bytes.size(); offset += sizeof(float)) {
      float value = 0;
      std::memcpy(&value, &bytes[offset], sizeof value);
      items.emplace_back(double{value});
    }
  }

  Source& source_;
  std::string_view message_;
  const BodyReader& read_body_;
  FieldNumber value_field_ = kNoField;
  AttributeExtra extra_;
  std::vector<std::string> tensor_extras_;
  bool has_opaque_tensor_ = false;
};

}  // namespace

Attribute read_attribute(Source& source, std::string_view message, const BodyReader& read_body) {
  return AttributeReader(source, message, read_body).read();
}

}  // namespace regraft::engine::onnx
