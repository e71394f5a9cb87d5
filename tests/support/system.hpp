#pragma once

#include <filesystem>
#include <string>

#include "tests/support/skips.hpp"

// What the tests need of the operating system. The folders linux/ and windows/ each define it.
namespace polykern::test {

constexpr bool kOnWindows = std::filesystem::path::preferred_separator != '/';

/// True on Windows, where the test is then counted as skipped for want of that.
inline bool skip_on_windows(const std::string& lacking) {
  if (kOnWindows) skip("Windows has no " + lacking);
  return kOnWindows;
}

/// The memory that this process holds now, once the heap has given back what is free.
std::size_t resident_bytes();

/// A symbolic link, or a hard one on Windows, where the other needs privileges.
inline void make_link(const std::filesystem::path& target, const std::filesystem::path& link) {
  kOnWindows ? std::filesystem::create_hard_link(target, link)
             : std::filesystem::create_symlink(target, link);
}

/// Makes a named pipe in the file system. Not for Windows.
bool make_pipe(const std::filesystem::path& path);

}  // namespace polykern::test
