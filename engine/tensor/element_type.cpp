#include "engine/tensor/element_type.hpp"

#include <algorithm>
#include <array>

namespace regraft::engine {
namespace {

using enum ElementType;
constexpr auto kSigned = ElementClass::signed_integer;
constexpr auto kUnsigned = ElementClass::unsigned_integer;
constexpr auto kFloat = ElementClass::floating;
constexpr auto kOther = ElementClass::other;

constexpr auto kTraits = std::to_array<ElementTraits>({
    {unknown, "?", kOther, 0, 0},
    {boolean, "bool", ElementClass::boolean, 8, 0},
    {i2, "i2", kSigned, 2, 0},
    {i4, "i4", kSigned, 4, 0},
    {i8, "i8", kSigned, 8, 0},
    {i16, "i16", kSigned, 16, 0},
    {i32, "i32", kSigned, 32, 0},
    {i64, "i64", kSigned, 64, 0},
    {u2, "u2", kUnsigned, 2, 0},
    {u4, "u4", kUnsigned, 4, 0},
    {u8, "u8", kUnsigned, 8, 0},
    {u16, "u16", kUnsigned, 16, 0},
    {u32, "u32", kUnsigned, 32, 0},
    {u64, "u64", kUnsigned, 64, 0},
    {f4e2m1, "f4e2m1", kFloat, 4, 1},
    {f8e4m3fn, "f8e4m3fn", kFloat, 8, 3},
    {f8e4m3fnuz, "f8e4m3fnuz", kFloat, 8, 3},
    {f8e5m2, "f8e5m2", kFloat, 8, 2},
    {f8e5m2fnuz, "f8e5m2fnuz", kFloat, 8, 2},
    {f8e8m0, "f8e8m0", kFloat, 8, 0},
    {f16, "f16", kFloat, 16, 10},
    {bf16, "bf16", kFloat, 16, 7},
    {f32, "f32", kFloat, 32, 23},
    {f64, "f64", kFloat, 64, 52},
    {c64, "c64", kOther, 64, 0},
    {c128, "c128", kOther, 128, 0},
    {string, "string", kOther, 0, 0},
});
static_assert(std::ranges::is_sorted(kTraits, {}, &ElementTraits::type) &&
              kTraits.size() == static_cast<size_t>(string) + 1);

}  // namespace

std::span<const ElementTraits> all_element_types() { return std::span(kTraits).subspan(1); }

const ElementTraits& traits(ElementType type) { return kTraits[static_cast<size_t>(type)]; }

std::optional<ElementType> element_type_named(std::string_view name) {
  const auto types = all_element_types();
  const auto found = std::ranges::find(types, name, &ElementTraits::name);
  return found == types.end() ? std::nullopt : std::optional(found->type);
}

}  // namespace regraft::engine
