#pragma once

#include <regraft/natives.hpp>
#include <regraft/version.hpp>

// Standard strings and containers cross the border, so their layout must agree as well as the version.
#if defined(_LIBCPP_VERSION)
#define REGRAFT_PLUGIN_ABI "regraft " REGRAFT_VERSION " with libc++"
#elif defined(_GLIBCXX_DEBUG)
#define REGRAFT_PLUGIN_ABI "regraft " REGRAFT_VERSION " with libstdc++ in debug mode"
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define REGRAFT_PLUGIN_ABI "regraft " REGRAFT_VERSION " with libstdc++'s old ABI"
#else
#define REGRAFT_PLUGIN_ABI "regraft " REGRAFT_VERSION
#endif

/// Makes a shared library a plug-in: `REGRAFT_PLUGIN(natives) { natives.add("name", function); }`.
/// It needs these headers, and links nothing of Regraft's.
#define REGRAFT_PLUGIN(natives)                                                          \
  extern "C" REGRAFT_API const char* regraft_plugin_abi() { return REGRAFT_PLUGIN_ABI; } \
  extern "C" REGRAFT_API void regraft_plugin_add(regraft::Natives&(natives))
