// Conversions between element types.

#include <cmath>

#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::kernels {
namespace {

void require_defined_cast(const Tensor& source, ElementType type) {
  require(is_number(source.type()) && is_number(type), "only numbers convert");
  require(type != ElementType::f8e8m0, "a bare exponent has several roundings");
  if (!is_float(source.type())) return;
  if (type == ElementType::f4e2m1) {
    require(all_floats(source, [](double value) { return !std::isnan(value); }), "the type has no NaN");
  } else if (is_integer(type)) {
    // To a packed type, some runtimes round and others cut.
    const bool is_packed = traits(type).bits < 8;
    const auto is_defined = [=, fits = fits_in(type)](double value) {
      return fits(value) && (!is_packed || value == std::trunc(value));
    };
    require(all_floats(source, is_defined), "a float does not fit the integer type");
  }
}

Tensor bit_cast(const Tensor& source, ElementType type) {
  require(traits(type).bits == traits(source.type()).bits && traits(type).bits > 0, "the types differ in width");
  require(type != ElementType::boolean || source.type() == type, "not every byte is a boolean");
  return Tensor::in_parts(type, source.extents(), source.grain(), [=](size_t first, size_t count, std::byte* target) {
    source.copy_to({target, packed_size(type, count)}, packed_size(type, first));
  });
}

}  // namespace

Tensor cast(const Tensor& source, ElementType type, bool saturate) {
  if (source.type() == type && !saturate) return source;
  require_defined_cast(source, type);
  if (saturate && is_float(type)) {
    return transformed<double>(source, type, [largest = largest_float(type)](std::span<double> block) {
      for (double& value : block) value = std::clamp(value, -largest, largest);
    });
  }
  const auto through = [&]<class T>(T) { return transformed<T>(source, type, [](std::span<T> /*block*/) {}); };
  const bool fits_float = is_float(source.type()) && source.type() != ElementType::f64;
  return fits_float ? through(float{}) : with_wide_type(source.type(), through);
}

void add_cast_kernels(NativeRegistry& registry) {
  registry.add("cast", cast);
  registry.add("bit_cast", bit_cast);
}

}  // namespace regraft::engine::kernels
