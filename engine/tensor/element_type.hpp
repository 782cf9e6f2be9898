#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace regraft::engine {

/// `unknown` also stands for what is no tensor, such as a sequence.
// clang-format off
enum class ElementType : uint8_t {
  unknown, boolean,
  i2, i4, i8, i16, i32, i64,
  u2, u4, u8, u16, u32, u64,
  f4e2m1, f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f8e8m0, f16, bf16, f32, f64,
  c64, c128, string,
};
// clang-format on

enum class ElementClass : uint8_t { other, boolean, signed_integer, unsigned_integer, floating };

struct ElementTraits {
  ElementType type;
  std::string_view name;  ///< As rules spell it.
  ElementClass kind;
  int bits;           ///< Types under 8 bits are packed, low bits first. 0 for strings.
  int fraction_bits;  ///< Of floats.
};

std::span<const ElementTraits> all_element_types();
const ElementTraits& traits(ElementType type);
std::optional<ElementType> element_type_named(std::string_view name);

inline bool is_float(ElementType type) { return traits(type).kind == ElementClass::floating; }
inline bool is_integer(ElementType type) {
  return traits(type).kind == ElementClass::signed_integer || traits(type).kind == ElementClass::unsigned_integer;
}

}  // namespace regraft::engine
