#include "runtime/os/installation.hpp"

#include <algorithm>

#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"

namespace polykern::os {

const char* const kCudaDriverLibrary = "nvcuda.dll";
const bool kLoaderReadsIcdFiles = false;
const char* const kLibrarySuffix = ".dll";
const char* const kProgramSuffix = ".exe";
const bool kLoadedLibraryCanBeRemoved = false;
const bool kHasSanitizers = false;
const char* const kLibraryPathVariable = "PATH";
const char* const kTemporaryVariable = "TMP";

Library open_opencl_loader() { return Library{"OpenCL.dll"}; }

std::vector<std::string> nvrtc_libraries() {
  namespace fs = std::filesystem;
  std::vector<fs::path> toolkits =
      entries_of(fs::path(environment("ProgramFiles")) / "NVIDIA GPU Computing Toolkit" / "CUDA");
  if (const std::string chosen = environment("CUDA_PATH"); !chosen.empty()) toolkits.emplace_back(chosen);
  std::vector<fs::path> folders{own_binary().parent_path()};
  std::ranges::copy(program_folders(), std::back_inserter(folders));
  for (auto toolkit = toolkits.rbegin(); toolkit != toolkits.rend(); ++toolkit)
    folders.insert(folders.end(), {*toolkit / "bin" / "x64", *toolkit / "bin"});
  std::vector<std::string> files;
  for (const char* name : {"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}) {
    for (const fs::path& folder : folders) {
      if (std::error_code ignored; fs::exists(folder / name, ignored))
        files.push_back((folder / name).string());
    }
  }
  return files.empty() ? std::vector<std::string>{"nvrtc64_130_0.dll"} : files;
}

Library open_nvrtc(const std::string& file) {
  // It asks for this by name when it first compiles, and Windows would not look beside it.
  for (const std::filesystem::path& beside : entries_of(std::filesystem::path(file).parent_path())) {
    if (beside.filename().native().starts_with(L"nvrtc-builtins64_")) Library{beside.string()};
  }
  return Library{file};
}

// A program finds its DLLs only beside itself, so everything is in one folder.
std::filesystem::path installed_file(const std::string& name) { return own_binary().parent_path() / name; }

}  // namespace polykern::os
