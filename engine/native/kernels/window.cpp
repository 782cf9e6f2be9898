// Convolutions and pools, over tensors that are laid out as [batch, channels, spatial axes...]. Callers give the
// lengths of the result, and the padding as all beginnings and then all ends.

#include <cmath>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

/// An element of the kernel that lies on an element of the image, both by their positions within one channel.
struct Tap {
  int64_t kernel;
  int64_t image;
};

struct Window {
  int64_t position = 0;
  std::vector<Tap> taps;
  int64_t padded_taps = 0;  ///< Counts those on the padding too, but none that overhang it.
};

/// How a kernel slides over an image. Each list has an item for each spatial axis, and `pads` has two.
struct Sliding {
  Integers image, windows, kernel, strides, dilations, pads;

  /// `planes` is how many times the caller goes over each window.
  void validate(std::span<const int64_t> planes) const {
    for (const Integers* list : {&windows, &kernel, &strides, &dilations}) {
      require(list->size() == image.size(), "a list does not fit the rank");
    }
    require(pads.size() == 2 * image.size(), "the padding does not fit the rank");
    for (const Integers* list : {&kernel, &strides, &dilations, &pads}) {
      const int64_t least = list == &pads ? 0 : 1;
      for (const int64_t item : *list) require(least <= item && item <= kMostWidened, "a window is not valid");
    }
    count_of(image, kMostWidened);
    count_of(joined(planes, joined(windows, kernel)), kMostWidened);
  }

  void for_each_window(const std::function<void(const Window&)>& visit) const {
    if (count_of(windows) == 0) return;
    Integers place(image.size(), 0);
    Window window;
    do {
      find_taps(place, window);
      visit(window);
      ++window.position;
    } while (step_coordinates(place, windows));
  }

 private:
  void find_taps(const Integers& place, Window& window) const {
    window.taps.clear();
    window.padded_taps = 0;
    Integers within(image.size(), 0);
    int64_t kernel_position = 0;
    do {
      bool is_inside = true;
      bool overhangs = false;
      int64_t image_position = 0;
      for (size_t axis = 0; axis < image.size(); ++axis) {
        const int64_t at = place[axis] * strides[axis] + within[axis] * dilations[axis] - pads[axis];
        is_inside = is_inside && 0 <= at && at < image[axis];
        overhangs = overhangs || at >= image[axis] + pads[image.size() + axis];
        if (is_inside) image_position = image_position * image[axis] + at;
      }
      if (is_inside) window.taps.push_back({kernel_position, image_position});
      if (!overhangs) ++window.padded_taps;
      ++kernel_position;
    } while (step_coordinates(within, kernel));
  }
};

Integers spatial_extents(const Tensor& tensor) {
  require(tensor.rank() >= 3 && is_number(tensor.type()), "the tensor is no batch of images");
  count_of(tensor.extents(), kMostWidened);
  return {tensor.extents().begin() + 2, tensor.extents().end()};
}

/// A convolution takes an image's channels to those of the windows, through weights [window channels, image channels
/// of one group, kernel...]. A transposed one takes the windows' channels back, through the same weights.
template <bool kTransposed>
Tensor convolve(const Tensor& x, const Tensor& w, const std::optional<Tensor>& bias, int64_t groups,
                const Integers& strides, const Integers& dilations, const Integers& pads, const Integers& lengths) {
  Sliding sliding{spatial_extents(x), lengths, spatial_extents(w), strides, dilations, pads};
  if (kTransposed) std::swap(sliding.image, sliding.windows);
  const int64_t batch = x.extents()[0];
  const int64_t filters = w.extents()[0];
  const int64_t depth = w.extents()[1];
  sliding.validate(std::array{batch, filters, depth});
  require(is_float(x.type()) && w.type() == x.type(), "the operands are not floats of one type");
  require(count_of(spatial_extents(x)) > 0 || count_of(lengths) > 0, "runtimes refuse an image that stays empty");
  // Some runtimes multiply the padding by the weights, and others skip it.
  require(all_floats(w, [](double value) { return std::isfinite(value); }), "a weight is not finite");
  require(0 < groups && groups <= filters && filters % groups == 0, "the groups do not divide the channels");
  require(x.extents()[1] == (kTransposed ? filters : depth * groups), "the weights do not fit the channels");
  const int64_t channels = kTransposed ? depth * groups : filters;
  require(!bias || (bias->extents() == Extents{channels} && bias->type() == x.type()), "the bias does not fit");
  const Extents extents = joined(std::array{batch, channels}, lengths);
  count_of(extents, kMostWidened);

  return Tensor::deferred(x.type(), extents, [=](std::span<std::byte> target) {
    const std::vector<double> input = widened<double>(x);
    const std::vector<double> weights = widened<double>(w);
    const Layout per_channel{with_extent(Integers(extents.size(), 0), 1, 1)};
    std::vector<double> output =
        bias ? widened<double>(strided(*bias, extents, per_channel)) : std::vector<double>(count_of(extents));
    const int64_t image_size = count_of(sliding.image);
    const int64_t kernel_size = count_of(sliding.kernel);
    const int64_t window_count = count_of(sliding.windows);
    sliding.for_each_window([&](const Window& window) {
      for (int64_t plane = 0; plane < batch * filters; ++plane) {
        const int64_t sum = plane * window_count + window.position;
        for (int64_t channel = 0; channel < depth; ++channel) {
          const int64_t image = (plane / (filters / groups) * depth + channel) * image_size;
          const double* kernel = weights.data() + (plane % filters * depth + channel) * kernel_size;
          for (const Tap& tap : window.taps) {
            const int64_t pixel = image + tap.image;
            output[kTransposed ? pixel : sum] += input[kTransposed ? sum : pixel] * kernel[tap.kernel];
          }
        }
      }
    });
    store(x.type(), target.data(), 0, std::span(output));
  });
}

/// Calls `pool(window, first)` for each window over each channel, where `first` is the position of the
/// channel's first element, and gathers the results.
template <class T, class Pool>
Tensor pooled(const Tensor& x, const Sliding& sliding, ElementType type, Pool pool) {
  const std::span planes = std::span(x.extents()).first(2);
  sliding.validate(planes);
  const Extents extents = joined(planes, sliding.windows);
  const AroundAxis input({count_of(planes), count_of(sliding.image)}, 0);
  const AroundAxis output({count_of(planes), count_of(sliding.windows)}, 0);
  std::vector<T> results(count_of(extents));
  sliding.for_each_window([&](const Window& window) {
    require(!window.taps.empty(), "a window covers nothing but padding");
    for (int64_t plane = 0; plane < input.size; ++plane) {
      results[output.offset(0, plane, window.position)] = pool(window, input.offset(0, plane, 0));
    }
  });
  return narrowed(type, extents, std::move(results));
}

/// The largest element of each window, and then its position in `x`.
std::vector<Tensor> max_pool(const Tensor& x, const Integers& kernel, const Integers& strides,
                             const Integers& dilations, const Integers& pads, const Integers& lengths) {
  const Sliding sliding{spatial_extents(x), lengths, kernel, strides, dilations, pads};
  require(is_float(x.type()) || traits(x.type()).bits < 64, "the elements do not fit a double");
  // Runtimes begin a window at the lowest finite number, or at its first element.
  require(all_floats(x, [](double value) { return value > -HUGE_VAL; }), "runtimes disagree on NaN and -infinity");
  const std::vector<double> values = widened<double>(x);
  const Tensor positions = pooled<int64_t>(x, sliding, ElementType::i64, [&](const Window& window, int64_t first) {
    return first + std::ranges::max(window.taps, {}, [&](const Tap& tap) { return values[first + tap.image]; }).image;
  });
  return {picked(x, indices_in(positions), positions.extents()), positions};
}

/// The sum of each window, divided by "one", or by the number of elements "inside" the image or the "padded" image.
Tensor sum_pool(const Tensor& x, const Integers& kernel, const Integers& strides, const Integers& dilations,
                const Integers& pads, const Integers& lengths, const std::string& divisor) {
  const Sliding sliding{spatial_extents(x), lengths, kernel, strides, dilations, pads};
  require(is_float(x.type()), "the elements are no floats");
  const bool by_inside = divisor == "inside";
  const bool by_padded = divisor == "padded";
  require(by_inside || by_padded || divisor == "one", "the divisor is not known");
  const std::vector<double> values = widened<double>(x);
  return pooled<double>(x, sliding, x.type(), [&](const Window& window, int64_t first) {
    double sum = 0;
    for (const Tap& tap : window.taps) sum += values[first + tap.image];
    if (by_inside) return sum / static_cast<double>(window.taps.size());
    return by_padded ? sum / static_cast<double>(window.padded_taps) : sum;
  });
}

}  // namespace

void add_window_kernels(NativeRegistry& registry) {
  registry.add("convolve", convolve<false>);
  registry.add("convolve_transposed", convolve<true>);
  registry.add("max_pool", max_pool);
  registry.add("sum_pool", sum_pool);
}

}  // namespace regraft::engine::kernels
