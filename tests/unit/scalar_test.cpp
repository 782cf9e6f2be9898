#include "engine/tensor/scalar.hpp"

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "engine/native/kernels/elements.hpp"

namespace regraft::engine {
namespace {

using enum ElementType;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr std::array kSignedSmallFloats{f4e2m1, f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f16, bf16};

double decoded(ElementType type, uint64_t code) {
  return load_float(type, std::bit_cast<std::array<std::byte, 8>>(code).data(), 0);
}

uint64_t encoded(ElementType type, double value) {
  std::array<std::byte, 8> bytes{};
  store_float(type, bytes.data(), 0, value);
  return std::bit_cast<uint64_t>(bytes);
}

/// Each positive number of the type, the tie above it, and the doubles on either side of that tie.
std::vector<double> numbers_and_ties(ElementType type) {
  std::vector<double> values{kInfinity, 1e300, 1e-300, largest_float(type), 2 * largest_float(type)};
  for (uint64_t code = 0; decoded(type, code) < largest_float(type); ++code) {
    const double tie = (decoded(type, code) + decoded(type, code + 1)) / 2;
    values.insert(values.end(), {decoded(type, code), std::nextafter(tie, 0), tie, std::nextafter(tie, kInfinity)});
  }
  return values;
}

// The expected numbers are those of IEEE 754, and of ONNX's notes on 8-bit and 4-bit floats.
TEST_CASE("floats have the range that their specifications give") {
  struct Range {
    ElementType type;
    double smallest, largest;
    uint64_t one;
  };
  for (const Range& range : {Range{f4e2m1, 0.5, 6, 0x2}, Range{f8e4m3fn, 0x1p-9, 448, 0x38},
                             Range{f8e4m3fnuz, 0x1p-10, 240, 0x40}, Range{f8e5m2, 0x1p-16, 57344, 0x3c},
                             Range{f8e5m2fnuz, 0x1p-17, 57344, 0x40}, Range{f16, 0x1p-24, 65504, 0x3c00},
                             Range{bf16, 0x1p-133, 0x1.fep127, 0x3f80}, Range{f8e8m0, 0x1p-126, 0x1p127, 0x7f}}) {
    CAPTURE(traits(range.type).name);
    CHECK(decoded(range.type, 1) == range.smallest);
    CHECK(largest_float(range.type) == range.largest);
    CHECK(encoded(range.type, 1) == range.one);
  }
}

TEST_CASE("what is too large becomes infinity, or else NaN, or else the largest number") {
  CHECK(encoded(f16, 65519.99) == 0x7bff);
  CHECK(encoded(f16, 65520) == 0x7c00);
  CHECK(encoded(f8e5m2, -1e9) == 0xfc);
  CHECK(encoded(f8e4m3fn, 464) == 0x7e);
  CHECK(encoded(f8e4m3fn, 465) == 0x7f);
  CHECK(encoded(f8e4m3fnuz, kInfinity) == 0x80);
  CHECK(encoded(f4e2m1, -kInfinity) == 0xf);
}

TEST_CASE("a NaN stays a NaN, and a type without negative zero gets the positive one") {
  for (const ElementType type : {f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f8e8m0, f16, bf16, f32, f64}) {
    CHECK(std::isnan(decoded(type, encoded(type, kNan))));
  }
  CHECK(encoded(f16, -0.0) == 0x8000);
  CHECK(encoded(f8e5m2fnuz, -1e-30) == 0);
}

TEST_CASE("every small float rounds to its nearest neighbor, and a tie to the even one") {
  for (const ElementType type : kSignedSmallFloats) {
    size_t wrong = 0;
    for (uint64_t code = 0; decoded(type, code) < largest_float(type); ++code) {
      const double tie = (decoded(type, code) + decoded(type, code + 1)) / 2;
      const bool is_right = encoded(type, decoded(type, code)) == code &&
                            encoded(type, std::nextafter(tie, 0)) == code && encoded(type, tie) == code + code % 2 &&
                            encoded(type, std::nextafter(tie, kInfinity)) == code + 1;
      if (!is_right) ++wrong;
    }
    CAPTURE(traits(type).name);
    CHECK(wrong == 0);
  }
}

TEST_CASE("the kernels' vector loops convert 16-bit floats as single elements do") {
  for (const ElementType type : {f16, bf16}) {
    std::vector<double> values = numbers_and_ties(type);
    for (const double value : numbers_and_ties(type)) values.push_back(-value);
    values.push_back(kNan);
    const Tensor stored = kernels::narrowed(type, {std::ssize(values)}, values);
    const std::vector<double> loaded = kernels::widened<double>(stored);
    size_t wrong = 0;
    for (size_t i = 0; i + 1 < values.size(); ++i) {
      const double expected = decoded(type, encoded(type, values[i]));
      if (std::bit_cast<uint64_t>(loaded[i]) != std::bit_cast<uint64_t>(expected)) ++wrong;
    }
    CHECK(wrong == 0);
    CHECK(std::isnan(loaded.back()));
  }
}

TEST_CASE("packed integers lie low bits first, and keep their sign") {
  std::array<std::byte, 2> bytes{};
  store_integer(i4, bytes.data(), 0, -8);
  store_integer(i4, bytes.data(), 1, 7);
  store_integer(i2, bytes.data(), 5, -1);
  CHECK(std::bit_cast<uint16_t>(bytes) == 0x0c78);
  CHECK(load_integer(i4, bytes.data(), 0) == -8);
  CHECK(load_integer(u4, bytes.data(), 0) == 8);
  CHECK(load_integer(i2, bytes.data(), 5) == -1);
  CHECK(load_integer(u2, bytes.data(), 5) == 3);
}

TEST_CASE("wide integers keep their low bits at any alignment") {
  std::array<std::byte, 17> bytes{};
  std::byte* unaligned = bytes.data() + 1;
  store_integer(u64, unaligned, 1, -2);
  CHECK(load_integer(u64, unaligned, 1) == -2);
  CHECK(load_integer(u32, unaligned, 2) == 0xfffffffe);
  store_integer(i8, unaligned, 0, 200);
  CHECK(load_integer(i8, unaligned, 0) == -56);
  CHECK(load_integer(boolean, unaligned, 0) == 1);
}

}  // namespace
}  // namespace regraft::engine
