#include "engine/formats/document/extras.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/crc.hpp>

#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/spelling.hpp"

namespace regraft::engine::document {
namespace {

constexpr auto kOwners = std::to_array<std::string_view>({"model", "graph", "function", "value", "node", "attribute"});
constexpr size_t kChecksumSize = 4;

std::string_view name_of(Owner owner) { return kOwners.at(static_cast<size_t>(owner)); }
std::string_view key_of(Owner owner) { return owner == Owner::model ? "model_extra" : "extra"; }

std::string with_checksum(std::string extra, std::string_view dialect, Owner owner) {
  boost::crc_32_type crc;
  for (const std::string_view part : {dialect, name_of(owner), std::string_view(extra)})
    crc.process_block(part.begin(), part.end());
  for (size_t byte = 0; byte < kChecksumSize; ++byte) extra += static_cast<char>(crc.checksum() >> (8 * byte));
  return extra;
}

}  // namespace

Owner owner_of(const Graph& graph, RegionId region) {
  return graph[region].parent || region == graph.main() ? Owner::graph : Owner::function;
}

void add_extra(Item& mapping, std::string_view extra, std::string_view dialect, Owner owner) {
  if (extra.empty()) return;
  mapping.add(key_of(owner), Item::string(to_base64(with_checksum(std::string(extra), dialect, owner))));
}

std::string extra_in(const Item& mapping, std::string_view dialect, Owner owner) {
  const Item* item = mapping.find(key_of(owner));
  if (item == nullptr) return {};
  const std::string bytes = bytes_of(*item);
  std::string extra = bytes.substr(0, std::max(bytes.size(), kChecksumSize) - kChecksumSize);
  if (with_checksum(extra, dialect, owner) == bytes) return extra;
  throw Mistake(item->offset,
                fmt::format("this `{}` is damaged, or belongs to no {} of this dialect; restore or remove it",
                            key_of(owner), name_of(owner)));
}

}  // namespace regraft::engine::document
