#include "engine/native/kernels/planes.hpp"

#include <algorithm>
#include <array>
#include <boost/integer.hpp>
#include <cstring>
#include <utility>

#include "engine/native/kernels/vectorized.hpp"

namespace regraft::engine::kernels {
namespace {

// The width of vectors that every processor has.
constexpr int64_t kVectorSize = 16;
constexpr int64_t kCacheLine = 64;

/// Two axes of a copy. Strides are in bytes.
struct Plane {
  int64_t rows, columns;
  int64_t source_row, source_column;
  int64_t target_row, target_column;
};

/// The lanes of `a` and `b` in turns, from lane `kFirst` of each.
template <size_t kFirst, class Vector, size_t... kLanes>
Vector interleaved(Vector a, Vector b, std::index_sequence<kLanes...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (kFirst + (kLanes / 2) + (kLanes % 2 * sizeof...(kLanes)))...);
}

/// Transposes, in registers, a square whose rows are one vector each.
template <int64_t kWidth>
void transpose_square(const std::byte* source, int64_t source_step, std::byte* target, int64_t target_step) {
  using Lane = typename boost::uint_t<8 * kWidth>::exact;
  using Vector [[gnu::vector_size(kVectorSize)]] = Lane;
  constexpr int64_t kSide = kVectorSize / kWidth;
  // NOLINTBEGIN(*-avoid-c-arrays): a template argument would lose the attribute.
  Vector rows[kSide];
  for (int64_t i = 0; i < kSide; ++i) std::memcpy(&rows[i], source + i * source_step, kVectorSize);
  for (int64_t round = 1; round < kSide; round *= 2) {
    Vector shuffled[kSide];
    for (int64_t i = 0; i < kSide / 2; ++i) {
      shuffled[2 * i] = interleaved<0>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
      shuffled[2 * i + 1] = interleaved<kSide / 2>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
    }
    for (int64_t i = 0; i < kSide; ++i) rows[i] = shuffled[i];
  }
  // NOLINTEND(*-avoid-c-arrays)
  for (int64_t i = 0; i < kSide; ++i) std::memcpy(target + i * target_step, &rows[i], kVectorSize);
}

/// The same for rows of one cache line. Each is touched at one time only, since lines that lie a power of two apart
/// push each other out of the cache.
template <int64_t kWidth>
void transpose_tile(const std::byte* source, int64_t source_step, std::byte* target, int64_t target_step) {
  constexpr int64_t kSide = kCacheLine / kWidth;
  constexpr int64_t kSquare = kVectorSize / kWidth;
  std::array<std::byte, kSide * kCacheLine> tile;
  for (int64_t i = 0; i < kSide; i += kSquare) {
    for (int64_t j = 0; j < kSide; j += kSquare) {
      transpose_square<kWidth>(source + i * source_step + j * kWidth, source_step, &tile[j * kCacheLine + i * kWidth],
                               kCacheLine);
    }
  }
  for (int64_t j = 0; j < kSide; ++j) std::memcpy(target + j * target_step, &tile[j * kCacheLine], kCacheLine);
}

template <int64_t kWidth>
void copy_tile(const Plane tile, const std::byte* source, std::byte* target) {
  if constexpr (kWidth < kVectorSize) {
    const bool is_full = tile.rows * kWidth == kCacheLine && tile.columns * kWidth == kCacheLine;
    if (is_full && tile.source_row == kWidth && tile.target_column == kWidth) {
      return transpose_tile<kWidth>(source, tile.source_column, target, tile.target_row);
    }
  }
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t column = 0; column < tile.columns; ++column) {
      std::memcpy(target + row * tile.target_row + column * tile.target_column,
                  source + row * tile.source_row + column * tile.source_column, kWidth);
    }
  }
}

template <int64_t kWidth>
void repeat_along_rows(const Plane plane, const std::byte* source, std::byte* target) {
  vectorized([=] {
    for (int64_t row = 0; row < plane.rows; ++row) {
      std::array<std::byte, kWidth> element;
      std::memcpy(element.data(), source + row * plane.source_row, kWidth);
      for (int64_t column = 0; column < plane.columns; ++column) {
        std::memcpy(target + row * plane.target_row + column * kWidth, element.data(), kWidth);
      }
    }
  });
}

template <int64_t kWidth>
void copy_plane(const Plane plane, const std::byte* source, std::byte* target) {
  if (plane.source_column == 0 && plane.target_column == kWidth)
    return repeat_along_rows<kWidth>(plane, source, target);
  if (plane.source_column == kWidth && plane.target_column == kWidth) {
    for (int64_t row = 0; row < plane.rows; ++row) {
      std::memcpy(target + row * plane.target_row, source + row * plane.source_row, plane.columns * kWidth);
    }
    return;
  }
  constexpr int64_t kSide = kCacheLine / kWidth;
  Plane tile = plane;
  for (int64_t top = 0; top < plane.rows; top += kSide) {
    tile.rows = std::min(kSide, plane.rows - top);
    for (int64_t left = 0; left < plane.columns; left += kSide) {
      tile.columns = std::min(kSide, plane.columns - left);
      copy_tile<kWidth>(tile, source + top * plane.source_row + left * plane.source_column,
                        target + top * plane.target_row + left * plane.target_column);
    }
  }
}

}  // namespace

void copy_elements(const Walk& walk, int64_t width, const std::byte* source, std::byte* target) {
  if (std::ranges::count(walk.extents, 0) > 0) return;
  Walk rest = walk.simplified(2);
  const Integers& from = rest.layouts[0].strides;
  const Integers& to = rest.layouts[1].strides;
  // The columns are the target's last axis. The rows are the axis along which the source is contiguous, if another is.
  const size_t columns = rest.extents.size() - 1;
  const size_t rows = std::min<size_t>(std::ranges::find(from, 1) - from.begin(), columns - 1);
  const Plane plane{rest.extents[rows],    rest.extents[columns], from[rows] * width,
                    from[columns] * width, to[rows] * width,      to[columns] * width};
  rest.extents[rows] = rest.extents[columns] = 1;
  const auto copy = with_width(width, [](auto constant) { return &copy_plane<constant()>; });
  for_each_run(rest, [&](std::span<const Run> runs, int64_t length) {
    for (int64_t i = 0; i < length; ++i) copy(plane, source + runs[0][i] * width, target + runs[1][i] * width);
  });
}

}  // namespace regraft::engine::kernels
