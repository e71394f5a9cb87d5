#include "runtime/os/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <utility>

namespace polykern::os {

Library::Library(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (name.empty()) continue;
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      error_.clear();
      return;
    }
    const char* reason = dlerror();
    if (error_.empty() && reason != nullptr) error_ = reason;
  }
}

std::filesystem::path Library::path() const {
  link_map* map = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, &map) != 0) return {};
  return map->l_name;
}

void Library::close() {
  if (handle_ != nullptr) dlclose(std::exchange(handle_, nullptr));
}

void* Library::symbol(const char* name) const { return handle_ == nullptr ? nullptr : dlsym(handle_, name); }

namespace {

std::filesystem::path file_holding(const void* address) {
  Dl_info info{};
  return address != nullptr && dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

}  // namespace

bool library_exists(const std::string& name) {
  dlerror();
  // A file that is found but not yet loaded gives no handle and no error.
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr || dlerror() == nullptr;
}

std::filesystem::path library_that_provides(const char* symbol) {
  return file_holding(dlsym(RTLD_DEFAULT, symbol));
}

std::filesystem::path own_binary() { return file_holding(reinterpret_cast<const void*>(&file_holding)); }

}  // namespace polykern::os
