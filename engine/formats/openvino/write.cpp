#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>

#include "engine/base/output_file.hpp"
#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/openvino/region_writer.hpp"
#include "engine/formats/openvino/source.hpp"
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

/// Moves a file, if there is one, to a hidden name in its folder. It returns unless it is discarded.
class SetAside {
 public:
  explicit SetAside(fs::path path) : path_(std::move(path)), aside_(path_) {
    aside_.replace_filename(fmt::format(".regraft-{}-{}", ::getpid(), path_.filename().string()));
    std::error_code error;
    fs::rename(path_, aside_, error);
    if (error && error != std::errc::no_such_file_or_directory) {
      throw Error(fmt::format("{}: cannot be replaced: {}", path_.string(), error.message()));
    }
    existed_ = !error;
  }
  ~SetAside() {
    std::error_code ignored;
    if (existed_ && !is_discarded_) {
      fs::rename(aside_, path_, ignored);
    } else {
      fs::remove(is_discarded_ ? aside_ : path_, ignored);
    }
  }
  SetAside(const SetAside&) = delete;
  SetAside& operator=(const SetAside&) = delete;

  void discard() { is_discarded_ = true; }

 private:
  fs::path path_;
  fs::path aside_;
  bool existed_ = false;
  bool is_discarded_ = false;
};

/// `a.xml` and `a.XML` would share `a.bin`.
void refuse_shared_weights(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(weights_path(path), ignored)) return;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    if (other.stem() != path.stem() || other.extension() == path.extension()) continue;
    if (boost::iequals(other.extension().string(), ".xml") && !fs::equivalent(other, path, ignored)) {
      throw Error(
          fmt::format("{}: cannot be written: its .bin belongs to {}", path.string(), other.filename().string()));
    }
  }
}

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

size_t write(const Graph& graph, const fs::path& path) {
  refuse_shared_weights(path);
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
  // Syncing now keeps the moment short in which there is no model.
  if (xml.replaces_a_file()) xml.sync();
  if (bin.replaces_a_file()) bin.sync();

  // The .xml leaves first and arrives last, so it never stands beside another model's .bin.
  SetAside old_xml(path);
  SetAside old_bin(weights_path(path));
  bin.commit();
  xml.commit();
  old_xml.discard();
  old_bin.discard();
  return xml_size + weights.layout().size();
}

}  // namespace regraft::engine::openvino
