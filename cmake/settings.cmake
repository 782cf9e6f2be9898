# Compiler settings and dependencies that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# So that the layers can go into a shared library, with no cost to the calls among them.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_library(XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)

add_library(regraft_settings INTERFACE)
target_include_directories(regraft_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(regraft_settings INTERFACE Boost::headers fmt::fmt)
# Contraction is off so that folded weights are the same bytes on every processor.
target_compile_options(regraft_settings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
  $<$<BOOL:${REGRAFT_WERROR}>:-Werror>)
if(REGRAFT_SANITIZE)
  target_compile_options(regraft_settings INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(regraft_settings INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(regraft_settings INTERFACE -fsanitize=address,undefined)
endif()

# The library regraft_NAME, from the sources in the calling folder. Further arguments are what it links.
function(regraft_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(regraft_${name} STATIC ${sources})
  target_link_libraries(regraft_${name} PUBLIC regraft_settings ${ARGN})
endfunction()
