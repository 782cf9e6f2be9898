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

}  // namespace

Tensor rearranged(std::vector<Tensor> sources, Extents extents, Move move, std::optional<int64_t> grain) {
  const int64_t count = count_of(extents);
  const ElementType type = sources[0].type();
  for (const Tensor& source : sources) require(source.type() == type, "the operands differ in type");
  if (type == ElementType::string) return rearranged_strings(sources, std::move(extents), move);
  const int64_t width = traits(type).bits / 8;
  if (width == 0) {
    for (Tensor& source : sources) source = repacked(source, ElementType::u8);
    return repacked(rearranged(std::move(sources), std::move(extents), std::move(move)), type);
  }
  auto fill = [sources = std::move(sources), width, move = std::move(move)](int64_t first, int64_t length,
                                                                            std::byte* to) {
    move(sources, width, {.first = first, .count = length}, to);
  };
  if (grain) return Tensor::in_parts(type, std::move(extents), *grain, std::move(fill));
  return Tensor::deferred(type, std::move(extents),
                          [count, fill = std::move(fill)](std::span<std::byte> all) { fill(0, count, all.data()); });
}

Tensor taken(const Tensor& x, size_t axis, Integers positions, const std::optional<Tensor>& filler) {
  const AroundAxis view(x.extents(), axis);
  Extents extents = with_extent(x.extents(), axis, std::ssize(positions));
  auto move = [view, positions = std::move(positions)](std::span<const Tensor> sources, int64_t width, Part /*all*/,
                                                       std::byte* to) {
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

Tensor zero_of(ElementType type) {
  require(type != ElementType::f8e8m0, "the type has no zero");
  if (type == ElementType::string) return Tensor::of_strings({}, {""});
  return Tensor::filled(type, {}, [](std::span<std::byte> /*zeroed*/) {});
}

}  // namespace regraft::engine::kernels
