#include "engine/formats/onnx/wire.hpp"

#include <fmt/format.h>

#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

namespace regraft::engine::onnx {
namespace {

constexpr uint64_t kLargestFieldNumber = (uint64_t{1} << 29U) - 1;

[[noreturn]] void throw_truncated() { throw Malformed("it is truncated or damaged: a field runs past its message"); }

[[noreturn]] void throw_wrong_type(FieldNumber number) {
  throw Malformed(fmt::format("it is damaged: a field numbered {} has the wrong wire type", number));
}

/// Nearly every tag and length is one byte.
inline uint64_t take_number(std::string_view& bytes) {
  if (bytes.empty() || static_cast<unsigned char>(bytes.front()) >= 0x80U) return take_varint(bytes);
  const uint64_t number = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  return number;
}

inline std::string_view take_bytes(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) throw_truncated();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string_view take_payload(std::string_view& bytes, const Field& field) {
  switch (field.type) {
    case WireType::length_delimited: return take_bytes(bytes, take_number(bytes));
    case WireType::fixed32: return take_bytes(bytes, sizeof(uint32_t));
    case WireType::fixed64: return take_bytes(bytes, sizeof(uint64_t));
    case WireType::varint: {
      const std::string_view before = bytes;
      take_varint(bytes);
      return before.substr(0, before.size() - bytes.size());
    }
    default: throw_wrong_type(field.number);
  }
}

}  // namespace

uint64_t take_varint(std::string_view& bytes) {
  const char* position = bytes.data();
  try {
    const uint64_t value = protozero::decode_varint(&position, bytes.data() + bytes.size());
    bytes.remove_prefix(static_cast<size_t>(position - bytes.data()));
    return value;
  } catch (const protozero::exception&) {
    throw_truncated();
  }
}

std::string_view Field::bytes() const {
  if (type != WireType::length_delimited) throw_wrong_type(number);
  return payload;
}

int64_t Field::integer() const {
  if (type != WireType::varint) throw_wrong_type(number);
  std::string_view rest = payload;
  return static_cast<int64_t>(take_varint(rest));
}

std::string_view Field::items(WireType item_type) const {
  if (type == item_type) return payload;
  const size_t item_size = item_type == WireType::fixed64 ? sizeof(uint64_t) : sizeof(uint32_t);
  if (item_type != WireType::varint && bytes().size() % item_size != 0) throw_truncated();
  return bytes();
}

Fields::Iterator& Fields::Iterator::operator++() {
  field_.number = 0;
  if (rest_.empty()) return *this;
  const std::string_view before = rest_;
  const uint64_t tag = take_number(rest_);
  const uint64_t number = tag >> 3U;
  if (number == 0 || number > kLargestFieldNumber) throw Malformed("it is damaged: a field has no valid number");
  field_.number = static_cast<FieldNumber>(number);
  field_.type = static_cast<WireType>(tag & 7U);
  field_.payload = take_payload(rest_, field_);
  field_.whole = before.substr(0, before.size() - rest_.size());
  return *this;
}

std::optional<Field> find_field(std::string_view message, FieldNumber number) {
  std::optional<Field> found;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field;
  }
  return found;
}

std::string_view bytes_of(std::string_view message, FieldNumber number) {
  const auto field = find_field(message, number);
  return field ? field->bytes() : std::string_view();
}

int64_t integer_of(std::string_view message, FieldNumber number) {
  const auto field = find_field(message, number);
  return field ? field->integer() : 0;
}

std::string_view take_text(const Field& field, std::string& leftovers) {
  if (field.bytes().empty()) leftovers += field.whole;
  return field.payload;
}

}  // namespace regraft::engine::onnx
