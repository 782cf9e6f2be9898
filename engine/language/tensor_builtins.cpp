// Asking about tensors, types and bodies, and making constants.
#include <array>
#include <cmath>
#include <cstring>

#include "engine/language/arithmetic.hpp"
#include "engine/language/builtins.hpp"
#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"

namespace regraft::engine {
namespace {

Datum element_type(const Knowledge& known, Arguments arguments) { return known.element_type(arguments[0]); }
Datum shape(const Knowledge& known, Arguments arguments) { return known.shape(arguments[0]); }
Datum elements(const Knowledge& known, Arguments arguments) { return known.items(arguments[0]); }

Datum rank(const Knowledge& known, Arguments arguments) {
  const Datum sizes = known.shape(arguments[0]);
  return sizes.is<List>() ? Datum(static_cast<int64_t>(sizes.as<List>().size())) : sizes;
}

const Value& value_of(const Knowledge& known, const Datum& datum) {
  require(datum.is<ValueId>(), "this is no value of the graph");
  return known.inspect(datum.as<ValueId>());
}

Datum readers(const Knowledge& known, Arguments arguments) { return int64_t{value_of(known, arguments[0]).use_count}; }

Datum name(const Knowledge& known, Arguments arguments) {
  const Value& value = value_of(known, arguments[0]);
  const std::string_view of_node = value.producer ? known.graph().name_of(value.producer) : "";
  return std::string(of_node.empty() ? known.graph()[value.name] : of_node);
}

template <bool kOutputs>
Datum interface(const Knowledge& known, Arguments arguments) {
  require(arguments[0].is<RegionId>(), "this is no body");
  const RegionId body = arguments[0].as<RegionId>();
  const std::vector<ValueId> values = kOutputs ? known.graph().outputs(body) : known.graph()[body].inputs;
  return List(values.begin(), values.end());
}

Datum is_static(const Knowledge& known, Arguments arguments) {
  const Datum& datum = arguments[0];
  if (is_tensor(datum) || datum.is<TensorType>()) return is_static(known, std::array{known.shape(datum)});
  if (!datum.is<List>()) return !datum.is<Dim>() && !datum.is<Unknown>();
  return std::ranges::all_of(datum.as<List>(),
                             [&](const Datum& item) { return is_static(known, {&item, 1}).as<bool>(); });
}

Datum is_const(const Knowledge& known, Arguments arguments) { return static_cast<bool>(known.constant(arguments[0])); }

Datum contents(const Knowledge& known, Arguments arguments) {
  Tensor constant = known.constant(arguments[0]);
  require(static_cast<bool>(constant), "this cannot be computed before the model runs");
  return constant;
}

Datum tensor(const Knowledge& known, Arguments arguments) {
  const TensorType type = known.type(arguments[0]);
  const Datum numbers = known.plain(arguments[1]);
  const auto extents = static_extents(type);
  if (type.element == ElementType::unknown || (arguments[0].is<TensorType>() && !extents)) return Unknown();
  const size_t count = extents ? element_count(*extents).value_or(0) : 0;
  effort().compute(type.element == ElementType::string ? count * sizeof(std::string)
                                                       : packed_size(type.element, count));
  const Tensor made = extents ? make_tensor(type.element, *extents, numbers) : make_tensor(numbers, type.element);
  return made ? Datum(made) : Datum(Unknown());
}

/// Whether a constant has elements, and all pass the test. It reads no further than the first that fails.
template <class Test>
bool all_elements(const Tensor& constant, Test test) {
  if (constant.count() == 0 || constant.type() == ElementType::string) return false;
  const ElementType type = constant.type();
  const size_t width = traits(type).bits / 8;
  for (size_t first = 0; first < constant.count(); first += constant.step()) {
    const size_t count = std::min(constant.step(), constant.count() - first);
    if (constant.is_deferred()) effort().compute(packed_size(type, count));
    const Bytes bytes = constant.bytes(packed_size(type, first), packed_size(type, count));
    const bool are_alike = width > 0 && std::memcmp(bytes.data(), bytes.data() + width, bytes.size() - width) == 0;
    for (size_t index = 0; index < (are_alike ? 1 : count); ++index) {
      const Datum element = element_at(type, bytes.data(), index);
      if (element.is<Unknown>() || !test(element)) return false;
    }
  }
  return true;
}

Datum uniform(const Knowledge& known, Arguments arguments) {
  const Tensor constant = convert(known, arguments[0], kTensor).is<Tensor>() ? known.constant(arguments[0]) : Tensor();
  if (!constant) return Unknown();
  Datum first;
  const bool is_uniform = all_elements(constant, [&](const Datum& element) {
    if (first.is<None>()) first = element;
    return arithmetic::order_of(first, element) == std::partial_ordering::equivalent;
  });
  return is_uniform ? first : None();
}

Datum near(const Knowledge& known, Arguments arguments) {
  const Datum constant = convert(known, arguments[0], kTensor);
  const Datum number = convert(known, arguments[1], kReal);
  if (constant.is<Unknown>() || number.is<Unknown>()) return Unknown();
  const ElementType type = constant.as<Tensor>().type();
  const double wanted = number.as<double>();
  const bool has_last_place = is_float(type) && std::isnormal(wanted);
  const double slack = has_last_place ? std::ldexp(1.0, std::ilogb(wanted) - traits(type).fraction_bits) : 0;
  return all_elements(constant.as<Tensor>(), [&](const Datum& element) {
    return as_real(element) == wanted || std::abs(as_real(element) - wanted) <= slack;
  });
}

template <Datum (*kAsk)(ElementType)>
Datum ask_type(const Knowledge& known, Arguments arguments) {
  const ElementType type = known.element_type(arguments[0]);
  return type == ElementType::unknown ? Datum(Unknown()) : kAsk(type);
}

Datum floats(ElementType type) { return is_float(type); }
Datum integers(ElementType type) { return is_integer(type); }
Datum has_sign(ElementType type) { return is_float(type) || traits(type).kind == ElementClass::signed_integer; }
Datum bits(ElementType type) { return int64_t{traits(type).bits}; }

constexpr auto kBuiltins = std::to_array<Builtin>({
    {".type", 1, 1, Takes::tensor, Gives::stated, kElementType, element_type},
    {".shape", 1, 1, Takes::tensor, Gives::stated, kInteger.list(), shape},
    {".rank", 1, 1, Takes::tensor, Gives::stated, kInteger, rank},
    {".elements", 1, 1, Takes::list, Gives::stated, kAnything.list(), elements},
    {".readers", 1, 1, Takes::tensor, Gives::stated, kInteger, readers},
    {".name", 1, 1, Takes::tensor, Gives::stated, kString, name},
    {".inputs", 1, 1, Takes::body, Gives::stated, kTensor.list(), interface<false>},
    {".outputs", 1, 1, Takes::body, Gives::stated, kTensor.list(), interface<true>},
    {"is_static", 1, 1, Takes::anything, Gives::stated, kBoolean, is_static},
    {"is_const", 1, 1, Takes::tensor, Gives::stated, kBoolean, is_const},
    {"const", 1, 1, Takes::tensor, Gives::stated, kTensor, contents},
    {"tensor", 2, 2, Takes::anything, Gives::stated, kTensor, tensor},
    {"uniform", 1, 1, Takes::tensor, Gives::stated, kAnything, uniform},
    {"near", 2, 2, Takes::numbers, Gives::stated, kBoolean, near},
    {"is_float", 1, 1, Takes::element_type, Gives::stated, kBoolean, ask_type<floats>},
    {"is_integer", 1, 1, Takes::element_type, Gives::stated, kBoolean, ask_type<integers>},
    {"is_signed", 1, 1, Takes::element_type, Gives::stated, kBoolean, ask_type<has_sign>},
    {"bits", 1, 1, Takes::element_type, Gives::stated, kInteger, ask_type<bits>},
});

}  // namespace

std::span<const Builtin> tensor_builtins() { return kBuiltins; }

}  // namespace regraft::engine
