#include "engine/formats/openvino/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/formats/openvino/text.hpp"

namespace regraft::engine::openvino {
namespace {

using enum ElementType;

constexpr TypeNames kDynamic{unknown, "dynamic", "UNSPECIFIED"};
constexpr auto kTypeNames = std::to_array<TypeNames>({
    {f32, "f32", "FP32"},
    {i64, "i64", "I64"},
    {f16, "f16", "FP16"},
    {i32, "i32", "I32"},
    {boolean, "boolean", "BOOL"},
    {bf16, "bf16", "BF16"},
    {f64, "f64", "FP64"},
    {f8e4m3fn, "f8e4m3", "F8E4M3"},
    {f8e5m2, "f8e5m2", "F8E5M2"},
    {f8e8m0, "f8e8m0", "F8E8M0"},
    {i8, "i8", "I8"},
    {i16, "i16", "I16"},
    {u8, "u8", "U8"},
    {u16, "u16", "U16"},
    {u32, "u32", "U32"},
    {u64, "u64", "U64"},
});

constexpr std::string_view kAnyRank = "...";

std::vector<std::string_view> sizes_of(std::string_view shape) {
  shape = trimmed(shape);
  if (shape.starts_with('[') && shape.ends_with(']')) shape = shape.substr(1, shape.size() - 2);
  std::vector<std::string_view> sizes = items_of(shape);
  std::ranges::transform(sizes, sizes.begin(), trimmed);
  return sizes;
}

bool is_any_rank(const std::vector<std::string_view>& sizes) { return sizes.size() == 1 && sizes[0] == kAnyRank; }

bool is_dynamic(std::string_view size) {
  const size_t dots = size.find("..");
  if (dots == std::string_view::npos) return size == "?" || size == "-1";
  const auto is_bound = [](std::string_view bound) { return bound.empty() || to_number<int64_t>(bound); };
  return is_bound(size.substr(0, dots)) && is_bound(size.substr(dots + 2));
}

}  // namespace

ElementType type_named(std::string_view name) {
  const auto found = std::ranges::find_if(
      kTypeNames, [&](const TypeNames& names) { return name == names.precision || name == names.element_type; });
  return found == kTypeNames.end() ? unknown : found->type;
}

const TypeNames& names_of(ElementType type) {
  const auto found = std::ranges::find(kTypeNames, type, &TypeNames::type);
  return found == kTypeNames.end() ? kDynamic : *found;
}

std::optional<TensorType> parse_type(std::string_view element_type, std::string_view shape) {
  TensorType type{.element = type_named(element_type)};
  const std::vector<std::string_view> sizes = sizes_of(shape);
  if (is_any_rank(sizes)) return type;
  type.shape.emplace();
  for (const std::string_view size : sizes) {
    const int64_t number = to_number<int64_t>(size).value_or(-1);
    if (number < 0 && !is_dynamic(size)) return std::nullopt;
    type.shape->push_back(number < 0 ? Dim() : Dim(number));
  }
  return type;
}

std::string shape_text(const std::optional<Shape>& shape, std::string_view original) {
  if (!shape) return std::string(original);
  const std::vector<std::string_view> ranges = sizes_of(original);
  std::vector<std::string> sizes;
  for (const Dim& size : *shape) {
    const bool has_range = ranges.size() == shape->size() && is_dynamic(ranges[sizes.size()]);
    sizes.push_back(size.is_static() ? size.text() : std::string(has_range ? ranges[sizes.size()] : "?"));
  }
  return fmt::to_string(fmt::join(sizes, ","));
}

}  // namespace regraft::engine::openvino
