#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <regraft/error.hpp>

// regraft/_core.pyi describes what is bound. The package around it is what users see.
namespace regraft::python {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bind_errors();
void bind_natives(nb::module_& module);
void bind_optimizer(nb::module_& module);
void bind_inspection(nb::module_& module);

/// A model's names need not be UTF-8.
inline nb::object to_str(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

/// A class of `regraft.results`.
inline nb::object result_class(const char* name) { return nb::module_::import_("regraft.results").attr(name); }

template <class Items, class Convert>
nb::list to_list(const Items& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

nb::object to_python(const Diagnostic& diagnostic);
/// For work without the GIL: runs Python's signal handlers, and throws what they raise.
void answer_signals();

}  // namespace regraft::python
