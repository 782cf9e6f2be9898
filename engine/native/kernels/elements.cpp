#include "engine/native/kernels/elements.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "engine/base/parallel.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::kernels {
namespace {

// The 16-bit floats convert without branches, so that the loops below become vector code. scalar.hpp defines the
// results, and a test compares the two.

constexpr uint32_t kFloatSign = 0x80000000;
constexpr uint32_t kFloatInfinity = 0x7f800000;

uint32_t choose(bool condition, uint32_t a, uint32_t b) {
  const uint32_t mask = 0U - static_cast<uint32_t>(condition);
  return (a & mask) | (b & ~mask);
}

/// Drops the low `count` bits, to nearest even.
uint32_t round_off(uint32_t bits, uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

/// Marks an inexact result by its lowest bit, so that rounding it further gives what rounding once would.
template <class T>
float round_to_odd(T value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<T, float>) return nearest;
  const auto wide = static_cast<double>(value);
  const uint32_t toward_zero = std::bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(wide) ? 1U : 0U);
  return std::bit_cast<float>(toward_zero | (nearest != wide ? 1U : 0U));
}

struct Half {
  using Stored = uint16_t;
  static constexpr uint32_t kDroppedBits = 13;
  static constexpr uint32_t kBiasChange = (127 - 15) << 23;
  static constexpr uint32_t kInfinity = 0x7c00;
  static constexpr uint32_t kNan = 0x7e00;
  static constexpr uint32_t kSmallestNormal = 0x0400;

  static float decode(uint32_t code) {
    const uint32_t magnitude = code & 0x7fffU;
    const uint32_t normal = (magnitude << kDroppedBits) + kBiasChange;
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
    const uint32_t finite = choose(magnitude < kSmallestNormal, subnormal, normal);
    return std::bit_cast<float>(choose(magnitude >= kInfinity, normal | kFloatInfinity, finite) |
                                ((code << 16U) & kFloatSign));
  }

  template <class T>
  static Stored encode(T value) {
    const auto bits = std::bit_cast<uint32_t>(round_to_odd(value));
    const uint32_t magnitude = bits & ~kFloatSign;
    // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
    const uint32_t subnormal =
        std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<uint32_t>(0.5F);
    const uint32_t normal = round_off(magnitude - kBiasChange, kDroppedBits);
    const uint32_t finite = choose(magnitude < std::bit_cast<uint32_t>(0x1p-14F), subnormal, normal);
    const uint32_t special = choose(magnitude > kFloatInfinity, kNan, kInfinity);
    return choose(magnitude >= std::bit_cast<uint32_t>(0x1p16F), special, finite) | ((bits & kFloatSign) >> 16U);
  }
};

struct BrainFloat {
  using Stored = uint16_t;
  static constexpr uint32_t kNan = 0x7fc0;

  static float decode(uint32_t code) { return std::bit_cast<float>(code << 16U); }

  template <class T>
  static Stored encode(T value) {
    const auto bits = std::bit_cast<uint32_t>(round_to_odd(value));
    return choose((bits & ~kFloatSign) > kFloatInfinity, kNan | ((bits & kFloatSign) >> 16U), round_off(bits, 16));
  }
};

struct Boolean {
  using Stored = uint8_t;
  static bool decode(Stored code) { return code != 0; }
  template <class T>
  static Stored encode(T value) {
    return value != 0 ? 1 : 0;
  }
};

template <class Number>
struct Plain {
  using Stored = Number;
  static Number decode(Number value) { return value; }
  template <class T>
  static Number encode(T value) {
    return static_cast<Number>(value);
  }
};

/// Calls `function` with the codec of a type that has loops of its own, or else returns false.
template <class Function>
bool with_codec(ElementType type, Function function) {
  switch (type) {
    case ElementType::boolean: return function(Boolean());
    case ElementType::i8: return function(Plain<int8_t>());
    case ElementType::i16: return function(Plain<int16_t>());
    case ElementType::i32: return function(Plain<int32_t>());
    case ElementType::i64: return function(Plain<int64_t>());
    case ElementType::u8: return function(Plain<uint8_t>());
    case ElementType::u16: return function(Plain<uint16_t>());
    case ElementType::u32: return function(Plain<uint32_t>());
    case ElementType::u64: return function(Plain<uint64_t>());
    case ElementType::f16: return function(Half());
    case ElementType::bf16: return function(BrainFloat());
    case ElementType::f32: return function(Plain<float>());
    case ElementType::f64: return function(Plain<double>());
    default: return false;
  }
}

template <class Codec, class T>
bool decode_all(const std::byte* data, int64_t first, std::span<T> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    typename Codec::Stored code;
    std::memcpy(&code, data + (first + i) * sizeof code, sizeof code);
    values[i] = static_cast<T>(Codec::decode(code));  // NOLINT(bugprone-signed-char-misuse): an i8 is a number.
  }
  return true;
}

template <class Codec, class T>
bool encode_all(std::byte* data, int64_t first, std::span<T> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    const typename Codec::Stored code = Codec::encode(values[i]);
    std::memcpy(data + (first + i) * sizeof code, &code, sizeof code);
  }
  return true;
}

}  // namespace

template <class T>
void load(ElementType type, const std::byte* data, int64_t first, std::span<T> values) {
  const auto decode = [&]<class Codec>(Codec) {
    return vectorized([=] { return decode_all<Codec>(data, first, values); });
  };
  if (with_codec(type, decode)) return;
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = is_float(type) ? static_cast<T>(load_float(type, data, first + i))
                               : static_cast<T>(load_integer(type, data, first + i));
  }
}

template <class T>
void store(ElementType type, std::byte* data, int64_t first, std::span<T> values) {
  const auto encode = [&]<class Codec>(Codec) {
    return vectorized([=] { return encode_all<Codec>(data, first, values); });
  };
  if (with_codec(type, encode)) return;
  const size_t bits = traits(type).bits;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t position = first + i;
    if (position * bits % 8 == 0) data[position * bits / 8] = std::byte{0};
    if (is_float(type)) {
      store_float(type, data, position, static_cast<double>(values[i]));
    } else {
      store_integer(type, data, position, static_cast<int64_t>(values[i]));
    }
  }
}

template void load(ElementType, const std::byte*, int64_t, std::span<float>);
template void load(ElementType, const std::byte*, int64_t, std::span<double>);
template void load(ElementType, const std::byte*, int64_t, std::span<int64_t>);
template void load(ElementType, const std::byte*, int64_t, std::span<uint64_t>);
template void store(ElementType, std::byte*, int64_t, std::span<float>);
template void store(ElementType, std::byte*, int64_t, std::span<double>);
template void store(ElementType, std::byte*, int64_t, std::span<int64_t>);
template void store(ElementType, std::byte*, int64_t, std::span<uint64_t>);

void Cursor::hold_next_step() {
  const auto step = static_cast<int64_t>(tensor_.step());
  const ElementType type = tensor_.type();
  held_first_ = traits(type).bits < 8 ? next_ / 8 * 8 : next_;
  held_end_ = std::min((next_ / step + 1) * step, end_);
  held_.reset();
  held_ = tensor_.bytes(packed_size(type, held_first_), packed_size(type, held_end_ - held_first_));
}

bool all_blocks(const Tensor& tensor, const std::function<bool(std::span<const double>)>& holds) {
  // For less, starting a thread costs more than it saves.
  constexpr size_t kFewestPerThread = size_t{512} << 10U;
  const size_t step = tensor.step();
  const size_t threads = tensor.count() / kFewestPerThread;
  std::atomic<bool> all = true;
  const auto test_step = [&](size_t index, size_t /*thread*/) {
    if (!all) return;
    const Part part{.first = static_cast<int64_t>(index * step),
                    .count = static_cast<int64_t>(std::min(step, tensor.count() - index * step))};
    for_each_block<double>(tensor, part, [&](std::span<double> block, int64_t /*done*/) {
      if (!holds(block)) all = false;
    });
  };
  in_parallel((tensor.count() + step - 1) / step, threads > 1 ? std::min(threads, useful_threads()) : 1, test_step);
  return all;
}

Integers indices_in(const Tensor& tensor) {
  require(is_integer(tensor.type()) && tensor.type() != ElementType::u64, "indices must be integers that fit i64");
  count_of(tensor.extents(), kMostWidened);
  return widened<int64_t>(tensor);
}

}  // namespace regraft::engine::kernels
