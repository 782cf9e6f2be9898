#include <dlfcn.h>
#include <fmt/format.h>

#include <regraft/plugin.hpp>

namespace regraft {

void Natives::load(const std::filesystem::path& plugin) {
  const auto fail = [&](std::string_view cause) { throw Error(fmt::format("{}: {}", plugin.string(), cause)); };
  // A bare name would be looked for among the system's libraries.
  const std::string path = (std::filesystem::current_path() / plugin).string();
  // Its code must outlive its natives, and the exceptions and tensors that they made.
  const std::unique_ptr<void, int (*)(void*)> library(::dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE), ::dlclose);
  if (!library) {
    const std::string_view cause = ::dlerror();
    fail(cause.substr(cause.starts_with(path + ": ") ? path.size() + 2 : 0));
  }
  const auto abi = reinterpret_cast<const char* (*)()>(::dlsym(library.get(), "regraft_plugin_abi"));
  if (abi == nullptr) fail("it is no plug-in: it was built without REGRAFT_PLUGIN");
  const auto add_all = reinterpret_cast<void (*)(Natives&)>(::dlsym(library.get(), "regraft_plugin_add"));
  if (abi() != std::string_view(REGRAFT_PLUGIN_ABI) || add_all == nullptr) {
    fail(fmt::format("it was built for {}, and this is " REGRAFT_PLUGIN_ABI "; build it again", abi()));
  }
  Natives all = *this;
  try {
    add_all(all);
  } catch (const std::exception& failure) {
    fail(failure.what());
  }
  *this = std::move(all);
}

}  // namespace regraft
