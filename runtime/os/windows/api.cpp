#include "runtime/os/windows/api.hpp"

namespace polykern::os {

std::wstring wide(std::string_view text) {
  const int bytes = static_cast<int>(text.size());
  std::wstring converted(text.size(), L'\0');
  converted.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), bytes, converted.data(), bytes));
  return converted;
}

std::string narrow(std::wstring_view text) {
  const int units = static_cast<int>(text.size());
  std::string converted(3 * text.size(), '\0');
  converted.resize(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), units, converted.data(), 3 * units, nullptr, nullptr));
  return converted;
}

std::string error_text(DWORD code) {
  constexpr DWORD kFlags =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  std::wstring text(1024, L'\0');
  text.resize(
      FormatMessageW(kFlags, nullptr, code, 0, text.data(), static_cast<DWORD>(text.size()), nullptr));
  text.erase(text.find_last_not_of(L". \r\n") + 1);
  return text.empty() ? "error " + std::to_string(code) : narrow(text);
}

std::string registry_text(HKEY key, const wchar_t* subkey, const wchar_t* name) {
  constexpr DWORD kTypes = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ;
  DWORD bytes = 0;
  if (RegGetValueW(key, subkey, name, kTypes, nullptr, nullptr, &bytes) != ERROR_SUCCESS) return {};
  std::wstring text(bytes / sizeof(wchar_t), L'\0');
  if (RegGetValueW(key, subkey, name, kTypes, nullptr, text.data(), &bytes) != ERROR_SUCCESS) return {};
  return narrow(text.substr(0, text.find(L'\0')));
}

}  // namespace polykern::os
