#include <fmt/format.h>

#include "engine/formats/openvino/openvino.hpp"
#include "engine/formats/openvino/pair.hpp"
#include "engine/formats/openvino/region_reader.hpp"

namespace regraft::engine::openvino {

Graph read(InputFiles& files) {
  report_missing_pair(files.path());
  Source source(files);
  const pugi::xml_node net = source.root();
  if (std::string_view(net.name()) != "net") {
    source.fail(net, fmt::format("is no OpenVINO IR: its root is <{}>, not <net>", net.name()));
  }
  const uint64_t version = source.number(net, "version");
  if (version != 10 && version != 11) {
    source.fail(net, fmt::format("IR version {} is not supported, only 10 and 11 are", version));
  }
  for (const pugi::xml_node channel : net.child("pre-process").children("channel")) {
    // Carried through as XML, its offset would point at other bytes in the new .bin.
    if (channel.child("mean").attribute("offset")) source.fail(channel, "a mean image in the .bin is not supported");
  }

  Graph graph("openvino");
  RegionReader(source, graph, graph.main(), 0).read(net);
  return graph;
}

}  // namespace regraft::engine::openvino
