#include <regraft/version.hpp>

#include "engine/python/binding.hpp"

NB_MODULE(_core, module) {  // NOLINT
  nanobind::set_leak_warnings(false);
  module.attr("version") = REGRAFT_VERSION;
  regraft::python::bind_errors();
  regraft::python::bind_natives(module);
  regraft::python::bind_optimizer(module);
  regraft::python::bind_inspection(module);
}
