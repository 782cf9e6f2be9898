#include <fmt/format.h>

#include "engine/base/output_file.hpp"
#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/openvino/pair.hpp"
#include "engine/formats/openvino/region_writer.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::openvino {
namespace {

namespace fs = std::filesystem;

class XmlStream : public pugi::xml_writer {
 public:
  explicit XmlStream(const OutputFile& file) : file_(file) {}
  [[nodiscard]] size_t size() const { return size_; }

  void write(const void* data, size_t size) override {
    file_.write(size_, {static_cast<const std::byte*>(data), size});
    size_ += size;
  }

 private:
  const OutputFile& file_;
  size_t size_ = 0;
};

/// Returns the size of the XML.
size_t write_xml(const Graph& graph, WeightsFile& weights, const OutputFile& file) {
  if (graph.roots().size() > 1) throw Unwritable("the IR has no functions");
  Leftovers leftovers;
  pugi::xml_document document;
  const pugi::xml_node net = document.append_child("net");
  RegionWriter(graph, graph.main(), leftovers, weights).write(net);
  if (!net.attribute("version")) set_attribute(net, "version", "11");
  XmlStream stream(file);
  document.save(stream, "\t", pugi::format_default, pugi::encoding_utf8);
  return stream.size();
}

}  // namespace

size_t write(const Graph& graph, const fs::path& path, const InputFiles& inputs) {
  check_pair_is_replaceable(path, inputs);
  OutputFile xml(path);
  OutputFile bin(weights_path(path));
  WeightsFile weights;
  size_t xml_size = 0;
  try {
    xml_size = write_xml(graph, weights, xml);
  } catch (const Unwritable& cause) {
    throw Error(fmt::format("{}: cannot be written: {}", path.string(), cause.what()));
  }
  weights.layout().write_to(bin);
  inputs.check_unchanged();
  commit_pair(xml, bin);
  return xml_size + weights.layout().size();
}

}  // namespace regraft::engine::openvino
