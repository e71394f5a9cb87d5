// A g++.exe for tests under Wine, where there is no compiler that is a Windows program. It runs Linux's
// MinGW-w64.
#include <windows.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

template <class Function>
Function* wine_function(const char* library, const char* name) {
  return reinterpret_cast<Function*>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA(library), name)));
}

std::string unix_path(const std::filesystem::path& path) {
  return wine_function<char*(const wchar_t*)>("kernel32.dll", "wine_get_unix_file_name")(path.c_str());
}

void pass_on(const std::filesystem::path& file, std::ostream& to) {
  to << std::ifstream(file).rdbuf() << std::flush;
  std::filesystem::remove(file);
}

}  // namespace

int main(int argc, char** argv) {
  // A Linux program does not get the streams of a Windows one, so files carry them.
  const std::string streams =
      (std::filesystem::temp_directory_path() / std::to_string(GetCurrentProcessId())).string();
  std::vector<std::string> words{"/bin/sh", "-c",
                                 R"(x86_64-w64-mingw32-g++-posix "$@" </dev/null >"$0.out" 2>"$0.err")",
                                 unix_path(streams)};
  for (int index = 1; index < argc; ++index)
    words.push_back(std::filesystem::path(argv[index]).is_absolute() ? unix_path(argv[index]) : argv[index]);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const int status =
      wine_function<int(char**, int)>("ntdll.dll", "__wine_unix_spawnvp")(pointers.data(), TRUE);
  pass_on(streams + ".out", std::cout);
  pass_on(streams + ".err", std::cerr);
  return status;
}
