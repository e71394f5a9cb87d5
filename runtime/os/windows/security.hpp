#pragma once

#include <filesystem>

#include "runtime/os/windows/api.hpp"

namespace polykern::os {

/// Whether only the user, the administrators and the system own the file or may change it.
bool only_user_writes(HANDLE file);
/// Best effort, since some file systems have none.
void copy_permissions(const std::filesystem::path& from, HANDLE to);

}  // namespace polykern::os
