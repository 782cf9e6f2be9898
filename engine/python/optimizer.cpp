#include <regraft/optimizer.hpp>

#include "engine/python/binding.hpp"

namespace regraft::python {
namespace {

Model from_bytes(const nb::bytes& bytes) {
  const std::span view(static_cast<const std::byte*>(bytes.data()), bytes.size());
  const std::shared_ptr<PyObject> owner(bytes.inc_ref().ptr(), [](PyObject* object) {
    const nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  const nb::gil_scoped_release released;
  return Model::from_bytes(view, owner);
}

nb::object to_bytes(const Model& model) {
  nb::object bytes;
  {
    const nb::gil_scoped_release released;
    model.to_bytes([&](size_t size) {
      const nb::gil_scoped_acquire gil;
      bytes = nb::steal(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
      if (!bytes.is_valid()) throw nb::python_error();
      return reinterpret_cast<std::byte*>(PyBytes_AS_STRING(bytes.ptr()));
    });
  }
  return bytes;
}

void write(const Model& model, const std::filesystem::path& path, std::optional<bool> external_data) {
  using enum ExternalData;
  const ExternalData chosen = external_data.value_or(false) ? always : never;
  model.write(path, external_data ? chosen : automatic);
}

nb::dict to_dict(const std::map<std::string, size_t>& counts) {
  nb::dict dict;
  for (const auto& [name, count] : counts) dict[to_str(name)] = count;
  return dict;
}

template <class Target>
void construct(Optimizer* self, const Target& target, const Options& options) {
  const nb::gil_scoped_release released;
  new (self) Optimizer(target, options);
}

nb::object run(const Optimizer& optimizer, Model& model, const Assumptions& assumptions) {
  const Report report = [&] {
    const nb::gil_scoped_release released;
    return optimizer.run(model, assumptions, {.on_progress = [](const Progress&) { answer_signals(); }});
  }();
  nb::dict untouched;
  for (const auto& [cause, counts] : report.untouched) untouched[to_str(cause)] = to_dict(counts);
  return result_class("Report")(to_dict(report.rules), report.folded, report.merged, untouched);
}

}  // namespace

void bind_optimizer(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static("read", &Model::read, WithoutGil())
      .def_static("from_bytes", from_bytes)
      .def("write", write, nb::arg("path"), nb::arg("external_data").none(), WithoutGil())
      .def("to_bytes", to_bytes)
      .def("dialect", &Model::dialect)
      .def("keep_outputs", &Model::keep_outputs, WithoutGil())
      .def("freeze_initializers", &Model::freeze_initializers);
  nb::class_<RuleText>(module, "RuleText").def(nb::init<std::string, std::string>());
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("pipeline", &Options::pipeline)
      .def_rw("rule_files", &Options::rule_files)
      .def_rw("rule_texts", &Options::rule_texts)
      .def_rw("only_rule_files", &Options::only_rule_files)
      .def_rw("disabled_rules", &Options::disabled_rules)
      .def_rw("parameters", &Options::parameters)
      .def_rw("folds", &Options::folds)
      .def_rw("opset", &Options::opset)
      .def_rw("natives", &Options::natives);
  nb::class_<Assumptions>(module, "Assumptions")
      .def(nb::init<std::map<std::string, std::vector<int64_t>>, std::vector<std::string>>());
  nb::class_<Optimizer>(module, "Optimizer")
      .def("__init__", construct<std::string>)
      .def("__init__", construct<Model>)
      .def("run", run);
}

}  // namespace regraft::python
