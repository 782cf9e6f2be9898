find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(regraft_python NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(regraft_python PRIVATE regraft_api)
target_link_options(regraft_python PRIVATE LINKER:--exclude-libs,ALL)

# The package can be imported from here, without being installed.
set(package ${PROJECT_BINARY_DIR}/python/regraft)
set_target_properties(regraft_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/regraft regraft/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/regraft/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS regraft_python DESTINATION regraft)
  install(TARGETS regraft DESTINATION regraft/bin)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/engine/include DESTINATION regraft)
endif()
