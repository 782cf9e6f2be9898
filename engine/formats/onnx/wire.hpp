#pragma once

#include <iterator>
#include <optional>
#include <protozero/types.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/formats/onnx/schema.hpp"

// Protobuf's wire format. protozero's own reader is not used: it cuts lengths to 32 bits and only asserts wire types.
namespace regraft::engine::onnx {

/// What is wrong with a model. `read` and `write` add the file's name.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using WireType = protozero::pbf_wire_type;

/// Removes a varint from the front of `bytes`.
uint64_t take_varint(std::string_view& bytes);

/// One field of a message. Its accessors throw Malformed for a wire type that does not fit.
struct Field {
  FieldNumber number = 0;
  WireType type = WireType::varint;
  std::string_view whole;  ///< With tag and length.
  std::string_view payload;

  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] int64_t integer() const;
  /// The items of a repeated field of numbers, back to back, whether it is packed or not.
  [[nodiscard]] std::string_view items(WireType item_type) const;

  template <class Visit>
  void for_each_integer(const Visit& visit) const {
    for (std::string_view rest = items(WireType::varint); !rest.empty();) {
      visit(static_cast<int64_t>(take_varint(rest)));
    }
  }
};

/// The fields of a message, in order.
class Fields {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view message) : rest_(message) { ++*this; }
    const Field& operator*() const { return field_; }
    const Field* operator->() const { return &field_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return field_.number == 0; }

   private:
    std::string_view rest_;
    Field field_;
  };

  explicit Fields(std::string_view message) : message_(message) {}
  [[nodiscard]] Iterator begin() const { return Iterator(message_); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  std::string_view message_;
};

/// The last field of that number, which is the one that counts.
std::optional<Field> find_field(std::string_view message, FieldNumber number);
/// Empty where the field is absent.
std::string_view bytes_of(std::string_view message, FieldNumber number);
/// Zero where the field is absent.
int64_t integer_of(std::string_view message, FieldNumber number);

/// The text of a field that is written only when it is not empty. An empty one therefore joins the leftovers.
std::string_view take_text(const Field& field, std::string& leftovers);

}  // namespace regraft::engine::onnx
