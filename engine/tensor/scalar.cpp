#include "engine/tensor/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace regraft::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are read in place, and they are little-endian");

template <class T>
T read(const std::byte* data, size_t index) {
  T value;
  std::memcpy(&value, data + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void write(std::byte* data, size_t index, T value) {
  std::memcpy(data + index * sizeof(T), &value, sizeof(T));
}

uint64_t load_bits(int bits, const std::byte* data, size_t index) {
  switch (bits) {
    case 8: return read<uint8_t>(data, index);
    case 16: return read<uint16_t>(data, index);
    case 32: return read<uint32_t>(data, index);
    case 64: return read<uint64_t>(data, index);
    default: return (read<uint8_t>(data, index * bits / 8) >> (index * bits % 8)) & ((1U << bits) - 1);
  }
}

void store_bits(int bits, std::byte* data, size_t index, uint64_t value) {
  switch (bits) {
    case 8: return write(data, index, static_cast<uint8_t>(value));
    case 16: return write(data, index, static_cast<uint16_t>(value));
    case 32: return write(data, index, static_cast<uint32_t>(value));
    case 64: return write(data, index, value);
    default: {
      const size_t shift = index * bits % 8;
      const auto mask = static_cast<std::byte>((1U << bits) - 1) << shift;
      std::byte& byte = data[index * bits / 8];
      byte = (byte & ~mask) | ((static_cast<std::byte>(value) << shift) & mask);
    }
  }
}

/// Which codes of a small float are no finite number.
enum class Specials : uint8_t {
  ieee,                  ///< The highest exponent holds infinity and the NaNs.
  nan_is_all_ones,       ///< No infinity.
  nan_is_negative_zero,  ///< No infinity.
  none,
};

/// A float of at most 16 bits: a sign, an exponent and a fraction, with subnormals.
struct SmallFloat {
  int bits;
  int fraction_bits;
  int bias;
  Specials specials;

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  [[nodiscard]] uint64_t largest() const {
    if (specials == Specials::ieee) return sign() - (uint64_t{1} << fraction_bits) - 1;
    return sign() - (specials == Specials::nan_is_all_ones ? 2 : 1);
  }
};

SmallFloat small_float(ElementType type) {
  switch (type) {
    case ElementType::f4e2m1: return {4, 1, 1, Specials::none};
    case ElementType::f8e4m3fn: return {8, 3, 7, Specials::nan_is_all_ones};
    case ElementType::f8e4m3fnuz: return {8, 3, 8, Specials::nan_is_negative_zero};
    case ElementType::f8e5m2: return {8, 2, 15, Specials::ieee};
    case ElementType::f8e5m2fnuz: return {8, 2, 16, Specials::nan_is_negative_zero};
    case ElementType::bf16: return {16, 7, 127, Specials::ieee};
    default: return {16, 10, 15, Specials::ieee};
  }
}

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDoubleBias) << kDoubleFractionBits);
}

double decode(const SmallFloat& format, uint64_t code) {
  if (format.specials == Specials::nan_is_negative_zero && code == format.sign()) return kNan;
  const double sign = (code & format.sign()) != 0 ? -1 : 1;
  const uint64_t magnitude = code & (format.sign() - 1);
  if (magnitude > format.largest()) {
    const bool is_infinite = format.specials == Specials::ieee && magnitude == format.largest() + 1;
    return std::copysign(is_infinite ? std::numeric_limits<double>::infinity() : kNan, sign);
  }
  // Subnormals share the lowest exponent of the normal numbers, without their leading one.
  const uint64_t binade = std::max<uint64_t>(magnitude >> format.fraction_bits, 1) - 1;
  const auto steps = static_cast<double>(magnitude - (binade << format.fraction_bits));
  return sign * steps * power_of_two(static_cast<int>(binade) + 1 - format.bias - format.fraction_bits);
}

/// The code of the nearest number, were the exponent unbounded. A fraction that rounds up carries into the exponent.
uint64_t round_magnitude(const SmallFloat& format, double magnitude) {
  constexpr double kBeyondAll = 0x1p200;
  constexpr double kNoFraction = 0x1p52;  // Adding it rounds to an integer, ties to even.
  magnitude = std::min(magnitude, kBeyondAll);
  const int lowest = 1 - format.bias;
  const int own = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> kDoubleFractionBits) - kDoubleBias;
  const int exponent = std::max(own, lowest);
  const double steps = magnitude * power_of_two(format.fraction_bits - exponent) + kNoFraction - kNoFraction;
  return (static_cast<uint64_t>(exponent - lowest) << format.fraction_bits) + static_cast<uint64_t>(steps);
}

uint64_t encode(const SmallFloat& format, double value) {
  const uint64_t sign = std::signbit(value) ? format.sign() : 0;
  const bool is_nan = std::isnan(value);
  const uint64_t magnitude = is_nan ? format.sign() : round_magnitude(format, std::abs(value));
  const bool fits = magnitude <= format.largest();
  if (format.specials == Specials::nan_is_negative_zero) {
    if (!fits) return format.sign();
    return magnitude == 0 ? 0 : sign | magnitude;
  }
  if (fits) return sign | magnitude;
  if (format.specials == Specials::none) return sign | format.largest();
  const uint64_t quiet = is_nan && format.specials == Specials::ieee ? uint64_t{1} << (format.fraction_bits - 1) : 0;
  return sign | (format.largest() + 1) | quiet;
}

// An f8e8m0 is a bare exponent: it has no sign and no zero, and its highest code is NaN.
constexpr int kScaleBias = 127;
constexpr uint64_t kScaleNan = 255;

double decode_scale(uint64_t code) {
  return code == kScaleNan ? kNan : power_of_two(static_cast<int>(code) - kScaleBias);
}

uint64_t encode_scale(double value) {
  if (!std::isfinite(value) || value <= 0) return kScaleNan;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::clamp<int64_t>(exponent - (fraction < 0.75 ? 1 : 0) + kScaleBias, 0, kScaleNan);
}

}  // namespace

int64_t load_integer(ElementType type, const std::byte* data, size_t index) {
  const ElementTraits& element = traits(type);
  const uint64_t bits = load_bits(element.bits, data, index);
  if (element.kind == ElementClass::boolean) return bits != 0 ? 1 : 0;
  const int spare = element.kind == ElementClass::signed_integer ? 64 - element.bits : 0;
  return static_cast<int64_t>(bits << spare) >> spare;
}

void store_integer(ElementType type, std::byte* data, size_t index, int64_t value) {
  if (type == ElementType::boolean) value = value != 0 ? 1 : 0;
  store_bits(traits(type).bits, data, index, static_cast<uint64_t>(value));
}

double load_float(ElementType type, const std::byte* data, size_t index) {
  if (type == ElementType::f32) return read<float>(data, index);
  if (type == ElementType::f64) return read<double>(data, index);
  if (type == ElementType::f8e8m0) return decode_scale(read<uint8_t>(data, index));
  const SmallFloat format = small_float(type);
  return decode(format, load_bits(format.bits, data, index));
}

void store_float(ElementType type, std::byte* data, size_t index, double value) {
  if (type == ElementType::f32) return write(data, index, static_cast<float>(value));
  if (type == ElementType::f64) return write(data, index, value);
  if (type == ElementType::f8e8m0) return write(data, index, static_cast<uint8_t>(encode_scale(value)));
  const SmallFloat format = small_float(type);
  store_bits(format.bits, data, index, encode(format, value));
}

double largest_float(ElementType type) {
  if (type == ElementType::f32) return std::numeric_limits<float>::max();
  if (type == ElementType::f64) return std::numeric_limits<double>::max();
  if (type == ElementType::f8e8m0) return decode_scale(kScaleNan - 1);
  const SmallFloat format = small_float(type);
  return decode(format, format.largest());
}

}  // namespace regraft::engine
