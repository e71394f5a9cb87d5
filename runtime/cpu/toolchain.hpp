#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The machine's C++ compiler: CXX, else c++.
namespace polykern::cpu {

class Toolchain {
 public:
  /// Throws UnsupportedError, with what to install, if there is none that works.
  Toolchain();

  /// Such as "g++ 12.2.0".
  const std::string& name() const { return name_; }
  /// Changes with the compiler, its options and the processor.
  const std::string& identity() const { return identity_; }
  bool is_clang() const { return defines("__clang__"); }
  bool is_for_windows() const { return defines("_WIN32"); }
  /// Whether it predefines the macro when it compiles for this processor.
  bool defines(std::string_view macro) const { return !value_of(macro).empty(); }
  /// AddressSanitizer's shared library. Throws UnsupportedError if it is not installed.
  std::filesystem::path sanitizer_library() const;

  struct Output {
    std::string failure;  ///< Empty if it succeeded.
    std::string printed;
    std::string errors;
  };
  /// Runs it for this processor, with no shell.
  Output run(const std::vector<std::string>& arguments) const;

 private:
  std::string value_of(std::string_view macro) const;

  std::vector<std::string> command_;
  std::string macros_;
  std::string name_;
  std::string identity_;
};

}  // namespace polykern::cpu
