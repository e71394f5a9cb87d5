#include "runtime/os/windows/command_line.hpp"

#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

struct IgnoringCase {
  bool operator()(const std::wstring& first, const std::wstring& second) const {
    return CompareStringOrdinal(first.c_str(), -1, second.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

}  // namespace

// Backslashes are escapes only before a quote.
std::string quoted_word(std::string_view text) {
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char letter : text) {
    if (letter == '"') word.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    word += letter;
  }
  return word.append(backslashes, '\\') + '"';
}

std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quoted_word(word);
  return wide(line);
}

std::wstring environment_block(const Variables& variables) {
  std::map<std::wstring, std::wstring, IgnoringCase> entries;
  wchar_t* const own = GetEnvironmentStringsW();
  for (std::wstring_view entry = own; !entry.empty(); entry = entry.data() + entry.size() + 1)
    entries.emplace(entry.substr(0, entry.find(L'=', 1)), entry);  // a drive's folder is named as in "=C:"
  FreeEnvironmentStringsW(own);
  for (const auto& [name, value] : variables) {
    entries.erase(wide(name));
    if (!value.empty()) entries.emplace(wide(name), wide(name + '=' + value));
  }
  std::wstring block;
  for (const auto& entry : entries) block += entry.second + L'\0';
  return block + L'\0';
}

}  // namespace polykern::os
