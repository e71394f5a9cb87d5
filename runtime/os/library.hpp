#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

namespace polykern::os {

/// A shared library. It stays loaded after this goes: drivers leave threads and exit handlers behind.
class Library {
 public:
  /// Opens the first of the names that loads. Check `loaded`, and `error` for the reason.
  explicit Library(std::initializer_list<std::string> names);

  bool loaded() const { return handle_ != nullptr; }
  const std::string& error() const { return error_; }
  /// The file that was really opened.
  std::filesystem::path path() const;

  void close();

  /// Sets `function`, to null if the library lacks the symbol.
  template <class Function>
  bool find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(symbol(name));
    return function != nullptr;
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string error_;
};

/// Whether the loader finds a library of that name. None of its code runs.
bool library_exists(const std::string& name);
/// The file of the library already in this process that exports a symbol globally; empty if none does.
std::filesystem::path library_that_provides(const char* symbol);
/// The file that this code is in: the shared library, or the program.
std::filesystem::path own_binary();

}  // namespace polykern::os
