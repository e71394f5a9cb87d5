#include "runtime/os/library.hpp"

#include <fmt/core.h>

#include <polykern/process.hpp>
#include <utility>

#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

std::filesystem::path file_of(HMODULE module) {
  return text_from([&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

// A bare name is sought beside the program and in the system's folder, and never in the working folder. A
// library that is named by its path finds its own dependencies beside it.
HMODULE load(const std::filesystem::path& name, DWORD flags) {
  const bool is_bare = !name.has_parent_path();
  const std::filesystem::path file = is_bare ? name : std::filesystem::absolute(name).make_preferred();
  DWORD mode_before = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode_before);  // or a damaged file would open a dialog
  const HMODULE module =
      LoadLibraryExW(file.c_str(), nullptr,
                     flags | (is_bare ? LOAD_LIBRARY_SEARCH_DEFAULT_DIRS : LOAD_WITH_ALTERED_SEARCH_PATH));
  const DWORD code = GetLastError();
  SetThreadErrorMode(mode_before, nullptr);
  SetLastError(code);
  return module;
}

std::string why_not_loaded(const std::string& name, DWORD code) {
  if (code == ERROR_BAD_EXE_FORMAT) return "it is not a 64-bit DLL";
  if (code != ERROR_MOD_NOT_FOUND) return error_text(code);
  return library_exists(name) ? "a DLL that it needs is missing" : "No such file or directory";
}

}  // namespace

Library::Library(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (name.empty()) continue;
    handle_ = load(wide(name), 0);
    if (handle_ != nullptr) {
      error_.clear();
      return;
    }
    if (error_.empty()) error_ = fmt::format("{}: {}", name, why_not_loaded(name, GetLastError()));
  }
}

std::filesystem::path Library::path() const {
  return handle_ == nullptr ? "" : file_of(static_cast<HMODULE>(handle_));
}

void Library::close() {
  if (handle_ != nullptr) FreeLibrary(static_cast<HMODULE>(std::exchange(handle_, nullptr)));
}

void* Library::symbol(const char* name) const {
  return handle_ == nullptr ? nullptr
                            : reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

bool library_exists(const std::string& name) {
  const HMODULE data = load(wide(name), LOAD_LIBRARY_AS_DATAFILE);
  return data != nullptr && FreeLibrary(data) != 0;
}

// No symbol is global here. A loader that the application has is found by its name.
std::filesystem::path library_that_provides(const char*) { return {}; }

std::filesystem::path own_binary() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<const wchar_t*>(&file_of), &module);
  return file_of(module);
}

}  // namespace polykern::os

std::filesystem::path polykern::executable_path() { return os::file_of(nullptr); }
