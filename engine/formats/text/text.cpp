#include "engine/formats/text/text.hpp"

#include "engine/formats/document/dump.hpp"
#include "engine/formats/text/syntax.hpp"

namespace regraft::engine::text {

std::string print(const Graph& graph) { return emit(document::dump(graph, document::Detail::for_people)); }

}  // namespace regraft::engine::text
