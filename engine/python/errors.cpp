#include "engine/python/binding.hpp"

namespace regraft::python {
namespace {

/// The Python exception that is nested in a failure, or null.
nb::object cause_of(const std::exception& failure) {
  try {
    std::rethrow_if_nested(failure);
  } catch (const nb::python_error& error) {
    return nb::borrow(error.value());
  } catch (const std::exception& inner) {
    return cause_of(inner);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a plug-in may throw anything.
  }
  return {};
}

nb::object to_exception(const Error& error) {
  nb::object cause = cause_of(error);
  // A KeyboardInterrupt in a native is no failure of that native.
  if (cause.is_valid() && !nb::isinstance(cause, PyExc_Exception)) return cause;
  nb::object exception = result_class("Error")(to_str(error.what()), to_list(error.diagnostics(), to_python));
  if (cause.is_valid()) exception.attr("__cause__") = cause;
  return exception;
}

}  // namespace

nb::object to_python(const Diagnostic& diagnostic) {
  return result_class("Diagnostic")(to_str(diagnostic.file), diagnostic.line, diagnostic.column,
                                    to_str(diagnostic.message), to_str(diagnostic.rendered));
}

void answer_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      const nb::object exception = to_exception(error);
      PyErr_SetObject(exception.type().ptr(), exception.ptr());
    }
  });
}

}  // namespace regraft::python
