#include "engine/formats/onnx/data_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace regraft::engine::onnx {
namespace {

using enum ElementType;
using namespace tensor_proto;  // NOLINT(google-build-using-namespace)

constexpr auto kDataTypes = std::to_array<DataType>({
    {1, f32, kFloatData, unknown}, {2, u8, kInt32Data, u8},           {3, i8, kInt32Data, i8},
    {4, u16, kInt32Data, u16},     {5, i16, kInt32Data, i16},         {6, i32, kInt32Data, i32},
    {7, i64, kInt64Data, i64},     {8, string, kStringData, unknown}, {9, boolean, kInt32Data, boolean},
    {10, f16, kInt32Data, u16},    {11, f64, kDoubleData, unknown},   {12, u32, kUint64Data, u32},
    {13, u64, kUint64Data, u64},   {14, c64, kFloatData, unknown},    {15, c128, kDoubleData, unknown},
    {16, bf16, kInt32Data, u16},   {17, f8e4m3fn, kInt32Data, u8},    {18, f8e4m3fnuz, kInt32Data, u8},
    {19, f8e5m2, kInt32Data, u8},  {20, f8e5m2fnuz, kInt32Data, u8},  {21, u4, kInt32Data, u8},
    {22, i4, kInt32Data, u8},      {23, f4e2m1, kInt32Data, u8},      {24, f8e8m0, kInt32Data, u8},
    {25, u2, kInt32Data, u8},      {26, i2, kInt32Data, u8},
});

}  // namespace

WireType DataType::typed_wire_type() const {
  switch (typed_field) {
    case kFloatData: return WireType::fixed32;
    case kDoubleData: return WireType::fixed64;
    case kStringData: return WireType::length_delimited;
    default: return WireType::varint;
  }
}

const DataType* find_data_type(int64_t code) {
  const auto* found = std::ranges::find(kDataTypes, code, &DataType::code);
  return found == kDataTypes.end() ? nullptr : found;
}

const DataType& data_type_of(ElementType element) {
  const auto* found = std::ranges::find(kDataTypes, element, &DataType::element);
  if (found == kDataTypes.end()) throw Malformed(fmt::format("ONNX has no element type {}", traits(element).name));
  return *found;
}

}  // namespace regraft::engine::onnx
