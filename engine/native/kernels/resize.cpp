// Resampling, one axis at a time.

#include <cmath>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

/// One axis that goes from `size` elements to `length`.
struct Resampling {
  std::string_view transformation;
  int64_t size;
  int64_t length;
  double scale;
  double region_start = 0;
  double region_end = 1;

  /// The place in the source that position `i` of the result samples.
  template <class Real>
  [[nodiscard]] Real source(int64_t i) const {
    const auto real = [](auto number) { return static_cast<Real>(number); };
    const Real half = 0.5;
    const Real centered = (real(i) + half) / real(scale) - half;
    if (transformation == "half_pixel") return centered;
    if (transformation == "pytorch_half_pixel") return length > 1 ? centered : 0;
    if (transformation == "asymmetric") return real(i) / real(scale);
    if (transformation == "tf_half_pixel_for_nn") return (real(i) + half) / real(scale);
    if (transformation == "half_pixel_symmetric") {
      return real(size) * half * (1 - real(length) / (real(scale) * real(size))) + centered;
    }
    require(std::abs(scale * static_cast<double>(size) - static_cast<double>(length)) < 1e-4,
            "runtimes disagree on where a fractional length ends");
    if (transformation == "align_corners") return length > 1 ? real(i) * real(size - 1) / real(length - 1) : 0;
    require(crops(), "the coordinate transformation is not known");
    const Real start = real(region_start);
    const Real end = real(region_end);
    if (length == 1) return half * (start + end) * real(size - 1);
    return start * real(size - 1) + real(i) * (end - start) * real(size - 1) / real(length - 1);
  }

  [[nodiscard]] bool crops() const { return transformation == "tf_crop_and_resize"; }
  [[nodiscard]] bool is_outside(double place) const {
    return crops() && (place < 0 || place > static_cast<double>(size - 1));
  }
  [[nodiscard]] int64_t clamped(double place) const {
    return static_cast<int64_t>(std::clamp(place, 0.0, static_cast<double>(size - 1)));
  }

  /// What `decide` makes of a source place. Runtimes compute it in 32 or in 64 bits, and that must not matter.
  template <class Decide>
  [[nodiscard]] int64_t certain(int64_t i, Decide decide) const {
    const auto outcome = [&](double place) {
      require(std::isfinite(place), "a coordinate is not finite");
      return is_outside(place) ? kFiller : decide(place);
    };
    const int64_t result = outcome(source<double>(i));
    require(result == outcome(source<float>(i)), "a coordinate lies on an edge");
    return result;
  }
};

double nearest(std::string_view rounding, double place) {
  if (rounding == "floor") return std::floor(place);
  if (rounding == "ceil") return std::ceil(place);
  if (rounding == "round_prefer_floor") return std::ceil(place - 0.5);
  require(rounding == "round_prefer_ceil", "the mode is not known");
  return std::floor(place + 0.5);
}

struct Filter {
  bool is_cubic;
  double cubic_coefficient;
  bool excludes_outside;
  bool antialiases;

  [[nodiscard]] double radius() const { return is_cubic ? 2 : 1; }
  [[nodiscard]] double weight(double distance) const {
    const double a = cubic_coefficient;
    const double d = std::abs(distance);
    if (d >= radius()) return 0;
    if (!is_cubic) return 1 - d;
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
  }
};

/// The source positions and weights that make up the sample at `place`.
std::vector<std::pair<int64_t, double>> shares_of(double place, const Resampling& axis, const Filter& filter) {
  const double narrowing = filter.antialiases ? std::min(axis.scale, 1.0) : 1;
  const double reach = filter.radius() / narrowing;
  require(std::abs(place) + reach < static_cast<double>(4 * axis.size + 8), "the filter is far wider than the axis");
  std::vector<std::pair<int64_t, double>> shares;
  double total = 0;
  for (auto i = static_cast<int64_t>(std::ceil(place - reach)); static_cast<double>(i) <= place + reach; ++i) {
    if (filter.excludes_outside && (i < 0 || i >= axis.size)) continue;
    shares.emplace_back(axis.clamped(static_cast<double>(i)),
                        filter.weight((static_cast<double>(i) - place) * narrowing));
    total += shares.back().second;
  }
  require(total != 0, "a sample has no weight");
  for (auto& [position, weight] : shares) weight /= total;
  return shares;
}

Tensor interpolated(const Tensor& x, size_t along, const Resampling& axis, const Filter& filter, double outside) {
  const Extents extents = with_extent(x.extents(), along, axis.length);
  const AroundAxis from(x.extents(), along);
  const AroundAxis to(extents, along);
  const std::vector<double> input = widened<double>(x);
  std::vector<double> output(count_of(extents, kMostWidened));
  for (int64_t i = 0; i < axis.length; ++i) {
    const bool is_outside = axis.certain(i, [](double /*place*/) { return int64_t{0}; }) == kFiller;
    const auto shares = shares_of(is_outside ? 0 : axis.source<double>(i), axis, filter);
    for (int64_t before = 0; before < to.outer; ++before) {
      for (int64_t after = 0; after < to.inner; ++after) {
        double sum = 0;
        for (const auto& [position, weight] : shares) sum += weight * input[from.offset(before, position, after)];
        output[to.offset(before, i, after)] = is_outside ? outside : sum;
      }
    }
  }
  return narrowed(ElementType::f64, extents, std::move(output));
}

/// `mode` is "linear", "cubic", or the way in which a nearest neighbor rounds. `region` holds all starts and then all
/// ends, and serves only a transformation that crops.
Tensor resize(const Tensor& x, const Integers& axes, const Integers& lengths, const std::vector<double>& scales,
              const std::string& mode, const std::string& transformation,
              const std::optional<std::vector<double>>& region, double outside, double cubic_coefficient,
              bool excludes_outside, bool antialiases) {
  require(lengths.size() == axes.size() && scales.size() == axes.size(), "the lists differ in length");
  require(count_of(x.extents(), kMostWidened) > 0 && count_of(lengths, kMostWidened) > 0, "an image is empty");
  const bool interpolates = mode == "linear" || mode == "cubic";
  if (interpolates) {
    // Runtimes round integers differently, and differ in the samples that a NaN or an infinity spreads to.
    require(is_float(x.type()) && all_floats(x, [](double value) { return std::isfinite(value); }),
            "only finite floats are interpolated");
  }
  const std::vector<size_t> resized = distinct_axes_of(x, axes);
  Tensor result = x;
  for (size_t k = 0; k < resized.size(); ++k) {
    Resampling axis{transformation, x.extents()[resized[k]], lengths[k], scales[k]};
    require(axis.scale > 0, "a scale is not positive");
    std::optional<Tensor> filler;
    if (axis.crops()) {
      require(region && region->size() == 2 * axes.size(), "the region does not fit the axes");
      axis.region_start = (*region)[k];
      axis.region_end = (*region)[axes.size() + k];
      filler = cast(narrowed(ElementType::f64, {}, std::vector{outside}), x.type());
    }
    if (axis.length == axis.size) {
      require(axis.scale == 1 && axis.region_start == 0 && axis.region_end == 1,
              "some runtimes skip an axis that keeps its size");
    } else if (interpolates) {
      result = interpolated(result, resized[k], axis,
                            {mode == "cubic", cubic_coefficient, excludes_outside, antialiases}, outside);
    } else {
      Integers positions(axis.length);
      for (int64_t i = 0; i < axis.length; ++i) {
        positions[i] = axis.certain(i, [&](double place) { return axis.clamped(nearest(mode, place)); });
      }
      result = taken(result, resized[k], std::move(positions), filler);
    }
  }
  return cast(result, x.type());
}

}  // namespace

void add_resize_kernels(NativeRegistry& registry) { registry.add("resize", resize); }

}  // namespace regraft::engine::kernels
