#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

// What every use of Windows's API needs. The rest of polykern has its text in UTF-8.
namespace polykern::os {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

/// Such as "Access is denied".
std::string error_text(DWORD code = GetLastError());

struct CloseWindowsHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseWindowsHandle>;
/// Null for either of the values by which Windows reports a failure.
inline Handle owned(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

/// The result of `fill(buffer, size)`, which returns the length, or at least `size` if it needs more.
template <class Fill>
std::wstring text_from(Fill fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

/// A string in the registry, or the first of a list; empty if there is none.
std::string registry_text(HKEY key, const wchar_t* subkey, const wchar_t* name);

}  // namespace polykern::os
