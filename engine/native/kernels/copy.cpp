#include "engine/native/kernels/copy.hpp"

#include <cstring>
#include <numeric>

#include "engine/native/kernels/elements.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::kernels {
namespace {

Tensor rearranged_strings(const std::vector<Tensor>& sources, Extents extents, const Move& move) {
  std::vector<const std::string*> all;
  std::vector<Tensor> numbered;
  for (const Tensor& source : sources) {
    Integers numbers(source.count());
    std::iota(numbers.begin(), numbers.end(), std::ssize(all));
    numbered.push_back(narrowed(ElementType::i64, source.extents(), std::move(numbers)));
    for (const std::string& text : source.strings()) all.push_back(&text);
  }
  // Strings cannot be deferred, so what repeating them may cost is bounded here.
  std::vector<std::string> strings;
  size_t size = count_of(extents, kMostWidened / sizeof(std::string));
  for (const int64_t number : widened<int64_t>(rearranged(std::move(numbered), extents, move))) {
    size += all[number]->size();
    require(size <= kMostWidened, "the tensor is too large");
    strings.push_back(*all[number]);
  }
  return Tensor::of_strings(std::move(extents), std::move(strings));
}

/// The same bits, in elements of another width.
Tensor repacked(const Tensor& source, ElementType type) {
  const auto bits_of = [](ElementType element) { return element == ElementType::f4e2m1 ? ElementType::u4 : element; };
  return Tensor::deferred(type, source.extents(), [=](std::span<std::byte> target) {
    const Bytes bytes = source.bytes();
    std::ranges::fill(target, std::byte{0});
    for (size_t i = 0; i < source.count(); ++i) {
      store_integer(bits_of(type), target.data(), i, load_integer(bits_of(source.type()), bytes.data(), i));
    }
  });
}

/// Two axes of a copy. Strides are in bytes.
struct Plane {
  int64_t rows, columns;
  int64_t source_row, source_column;
  int64_t target_row, target_column;
};

template <int64_t kWidth>
void copy_plane(Plane plane, const std::byte* source, std::byte* target) {
  if (plane.source_column == kWidth && plane.target_column == kWidth) {
    for (int64_t row = 0; row < plane.rows; ++row) {
      std::memcpy(target + row * plane.target_row, source + row * plane.source_row, plane.columns * kWidth);
    }
    return;
  }
  // A transposition works in tiles, so that each cache line that it reads serves several rows.
  constexpr int64_t kTile = 32;
  for (int64_t top = 0; top < plane.rows; top += kTile) {
    for (int64_t left = 0; left < plane.columns; left += kTile) {
      const int64_t right = std::min(left + kTile, plane.columns);
      for (int64_t row = top; row < std::min(top + kTile, plane.rows); ++row) {
        for (int64_t column = left; column < right; ++column) {
          std::memcpy(target + row * plane.target_row + column * plane.target_column,
                      source + row * plane.source_row + column * plane.source_column, kWidth);
        }
      }
    }
  }
}

auto plane_copier(int64_t width) {
  switch (width) {
    case 1: return copy_plane<1>;
    case 2: return copy_plane<2>;
    case 4: return copy_plane<4>;
    case 8: return copy_plane<8>;
    default: return copy_plane<16>;
  }
}

}  // namespace

Tensor rearranged(std::vector<Tensor> sources, Extents extents, Move move) {
  count_of(extents);
  const ElementType type = sources[0].type();
  for (const Tensor& source : sources) require(source.type() == type, "the operands differ in type");
  if (type == ElementType::string) return rearranged_strings(sources, std::move(extents), move);
  const int64_t width = traits(type).bits / 8;
  if (width == 0) {
    for (Tensor& source : sources) source = repacked(source, ElementType::u8);
    return repacked(rearranged(std::move(sources), std::move(extents), std::move(move)), type);
  }
  return Tensor::deferred(type, std::move(extents),
                          [sources = std::move(sources), width, move = std::move(move)](std::span<std::byte> target) {
                            move(sources, width, target.data());
                          });
}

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
  for_each_run(rest, [&, copy = plane_copier(width)](std::span<const Run> runs, int64_t length) {
    for (int64_t i = 0; i < length; ++i) copy(plane, source + runs[0][i] * width, target + runs[1][i] * width);
  });
}

Tensor strided(const Tensor& x, const Extents& extents, const Layout& layout) {
  const int64_t count = count_of(extents);
  const Walk walk = Walk{extents, {layout, row_major(extents)}}.simplified(1);
  const bool is_contiguous = walk.extents.size() == 1 && walk.layouts[0].strides == walk.layouts[1].strides;
  if (is_contiguous && count == static_cast<int64_t>(x.count())) return x.reshaped(extents);
  return rearranged({x}, extents, [walk](std::span<const Tensor> sources, int64_t width, std::byte* target) {
    copy_elements(walk, width, sources[0].bytes().data(), target);
  });
}

Tensor taken(const Tensor& x, size_t axis, Integers positions, const std::optional<Tensor>& filler) {
  const AroundAxis view(x.extents(), axis);
  Extents extents = with_extent(x.extents(), axis, std::ssize(positions));
  auto move = [view, positions = std::move(positions)](std::span<const Tensor> sources, int64_t width, std::byte* to) {
    const Bytes bytes = sources.front().bytes();
    const Bytes fill = sources.size() > 1 ? sources.back().bytes() : bytes;
    for (int64_t before = 0; before < view.outer; ++before) {
      for (const int64_t position : positions) {
        if (position == kFiller) {
          for (int64_t after = 0; after < view.inner; ++after) std::memcpy(to + after * width, fill.data(), width);
        } else {
          std::memcpy(to, bytes.data() + view.offset(before, position, 0) * width, view.inner * width);
        }
        to += view.inner * width;
      }
    }
  };
  return rearranged(filler ? std::vector{x, *filler} : std::vector{x}, std::move(extents), std::move(move));
}

Tensor picked(const Tensor& x, Integers positions, Extents extents) {
  return taken(x.reshaped({count_of(x.extents())}), 0, std::move(positions)).reshaped(std::move(extents));
}

Tensor concatenated(const std::vector<Tensor>& parts, int64_t axis) {
  require(!parts.empty(), "there is no operand");
  const size_t along = axis_of(parts[0], axis);
  const Extents others = with_extent(parts[0].extents(), along, 0);
  Extents extents = others;
  for (const Tensor& part : parts) {
    require(part.rank() == others.size() && with_extent(part.extents(), along, 0) == others, "the shapes differ");
    extents[along] += part.extents()[along];
    count_of(extents);
  }
  return rearranged(parts, extents,
                    [extents, along](std::span<const Tensor> sources, int64_t width, std::byte* target) {
                      const AroundAxis view(extents, along);
                      int64_t start = 0;
                      for (const Tensor& part : sources) {
                        const int64_t run = part.extents()[along] * view.inner;
                        if (view.outer == 1 && run > 0) {
                          part.copy_to({target + start * width, part.byte_size()});
                        } else {
                          const Walk walk{{view.outer, run}, {{{run, 1}}, {{view.size * view.inner, 1}, start}}};
                          copy_elements(walk, width, part.bytes().data(), target);
                        }
                        start += run;
                      }
                    });
}

Tensor zero_of(ElementType type) {
  require(type != ElementType::f8e8m0, "the type has no zero");
  if (type == ElementType::string) return Tensor::of_strings({}, {""});
  return Tensor::filled(type, {}, [](std::span<std::byte> /*zeroed*/) {});
}

}  // namespace regraft::engine::kernels
