find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)

regraft_layer(openvino regraft_graph regraft_storage ${PUGIXML_LIBRARY})
target_include_directories(regraft_openvino SYSTEM PRIVATE ${PUGIXML_INCLUDE_DIR})
