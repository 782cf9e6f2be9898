#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/native/kernels/layout.hpp"

// Moving elements of any type without looking at them.
namespace regraft::engine::kernels {

/// Fills `target` with a part of the result, from `sources`, whose elements take `width` bytes each.
using Move = std::function<void(std::span<const Tensor> sources, int64_t width, Part part, std::byte* target)>;

/// A tensor of elements of `sources`, which must be of one type. For strings and packed types, `move` gets stand-ins
/// that are whole bytes wide. Without a grain, it is asked only for the whole.
Tensor rearranged(std::vector<Tensor> sources, Extents extents, Move move, std::optional<int64_t> grain = {});

/// The elements that `layout` picks from `x`. It must stay within `x`.
Tensor strided(const Tensor& x, const Extents& extents, const Layout& layout);
/// Broadcasts. Declines where it cannot.
Tensor expanded(const Tensor& x, const Extents& extents);

/// The position at which `taken` puts its filler.
inline constexpr int64_t kFiller = -1;

/// The slices of `x` at `positions` along `axis`. They must be within `x`, or be `kFiller` where there is a filler.
Tensor taken(const Tensor& x, size_t axis, Integers positions, const std::optional<Tensor>& filler = std::nullopt);
/// The elements at `positions` in the storage of `x`, under `extents`.
Tensor picked(const Tensor& x, Integers positions, Extents extents);

Tensor concatenated(const std::vector<Tensor>& parts, int64_t axis);

/// A scalar that is 0, false or the empty string.
Tensor zero_of(ElementType type);

}  // namespace regraft::engine::kernels
