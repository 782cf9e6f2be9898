#include <regraft/natives.hpp>

#include "engine/python/binding.hpp"

// A tensor crosses as (type, shape, bytes or a list of bytes), and an element type as (name,).
namespace regraft::python {
namespace {

nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }
std::string to_string(nb::handle bytes) { return {nb::cast<nb::bytes>(bytes).c_str(), nb::len(bytes)}; }

nb::object to_argument(const Literal& literal) {
  if (const auto* flag = std::get_if<bool>(&literal)) return nb::cast(*flag);
  if (const auto* integer = std::get_if<int64_t>(&literal)) return nb::cast(*integer);
  if (const auto* real = std::get_if<double>(&literal)) return nb::cast(*real);
  if (const auto* text = std::get_if<std::string>(&literal)) return to_str(*text);
  if (const auto* type = std::get_if<DataType>(&literal)) return nb::make_tuple(type->name);
  if (const auto* items = std::get_if<Literal::List>(&literal)) return to_list(*items, to_argument);
  const auto* tensor = std::get_if<Tensor>(&literal);
  if (tensor == nullptr) return nb::none();
  if (tensor->type() == "string") {
    return nb::make_tuple(tensor->type(), tensor->shape(), to_list(tensor->elements<std::string>(), bytes_of));
  }
  return nb::make_tuple(tensor->type(), tensor->shape(), nb::bytes(tensor->bytes().data(), tensor->bytes().size()));
}

Tensor to_tensor(nb::handle parts) {
  auto shape = nb::cast<Tensor::Shape>(parts[1]);
  if (nb::isinstance<nb::list>(parts[2])) {
    std::vector<std::string> strings;
    for (const nb::handle item : parts[2]) strings.push_back(to_string(item));
    return {std::move(shape), std::move(strings)};
  }
  const auto bytes = std::make_shared<const std::string>(to_string(parts[2]));
  return {nb::cast<std::string>(parts[0]), std::move(shape), std::as_bytes(std::span(*bytes)), bytes};
}

Literal to_literal(nb::handle object) {
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) {
    int64_t integer = 0;
    if (!nb::try_cast(object, integer)) throw Error("it gave an integer of over 64 bits");
    return integer;
  }
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (nb::isinstance<nb::tuple>(object)) {
    return nb::len(object) == 1 ? Literal(DataType{nb::cast<std::string>(object[0])}) : Literal(to_tensor(object));
  }
  Literal::List items;
  for (const nb::handle item : object) items.push_back(to_literal(item));
  return items;
}

Literal call(nb::handle function, std::span<const Literal> arguments) {
  const nb::gil_scoped_acquire gil;
  try {
    return to_literal(function(to_list(arguments, to_argument)));
  } catch (const nb::python_error& error) {
    const std::string message = nb::str(error.value()).c_str();
    if (error.matches(result_class("Decline"))) throw Decline(message);
    std::throw_with_nested(Error(nb::cast<std::string>(error.type().attr("__name__")) + ": " + message));
  }
}

}  // namespace

void bind_natives(nb::module_& module) {
  nb::class_<Natives>(module, "Natives")
      .def(nb::init<>())
      .def("load", &Natives::load)
      // The caller keeps `function` alive. A reference from here would hide cycles from the garbage collector.
      .def("add", [](Natives& natives, const std::string& name, std::vector<std::string> parameters, std::string result,
                     nb::handle function) {
        natives.add(name, NativeFunction{std::move(parameters), std::move(result), std::bind_front(call, function)});
      });
}

}  // namespace regraft::python
