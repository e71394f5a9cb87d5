#include "runtime/cuda/nvrtc_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>
#include <optional>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cuda {
namespace {

constexpr int kOldestNvrtc = 11080;

Nvrtc open_nvrtc(const std::string& file) {
  const os::Library library = os::open_nvrtc(file);
  Nvrtc nvrtc{.error = library.error()};
  const auto find = [&](const char* name, auto& function) {
    if (!library.find(name, function) && nvrtc.error.empty())
      nvrtc.error = fmt::format("{} lacks {}", library.path().string(), name);
  };
#define POLYKERN_FIND(name) find(#name, nvrtc.name);
  POLYKERN_NVRTC_FUNCTIONS(POLYKERN_FIND)
#undef POLYKERN_FIND
  if (nvrtc.nvrtcVersion == nullptr) return nvrtc;
  int major = 0;
  int minor = 0;
  nvrtc.nvrtcVersion(&major, &minor);
  nvrtc.version = 1000 * major + 10 * minor;
  // Its age is also why an old one lacks functions.
  if (nvrtc.version < kOldestNvrtc) {
    nvrtc.error = fmt::format("{} is NVRTC {}, and polykern needs {} or later", library.path().string(),
                              version_text(nvrtc.version), version_text(kOldestNvrtc));
  }
  if (!nvrtc.error.empty()) return nvrtc;
  int count = 0;
  nvrtc.nvrtcGetNumSupportedArchs(&count);
  nvrtc.architectures.resize(count);
  nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures.data());
  return nvrtc;
}

const Nvrtc& nvrtc_in(const std::string& file) {
  static std::mutex mutex;
  static auto& opened = *new std::map<std::string, Nvrtc>;  // never destroyed, as the libraries are not
  const std::scoped_lock lock(mutex);
  const auto known = opened.find(file);
  return known != opened.end() ? known->second : opened[file] = open_nvrtc(file);
}

const std::vector<std::string>& nvrtc_files() {
  static const auto& files = *new std::vector<std::string>([] {
    std::vector<std::string> chosen =
        core::split(os::environment("POLYKERN_NVRTC_LIBRARY"), os::kPathSeparator);
    std::erase(chosen, "");
    return chosen.empty() ? os::nvrtc_libraries() : chosen;
  }());
  return files;
}

std::optional<Toolchain> toolchain_of(const Nvrtc& nvrtc, const Card& card) {
  int wanted = 0;
  const std::string_view digits = std::string_view(card.architecture).substr(card.architecture.find('_') + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), wanted);
  int nearest = 0;
  for (const int known : nvrtc.architectures) nearest = known <= wanted ? std::max(nearest, known) : nearest;
  if (nearest == 0) return std::nullopt;
  const bool makes_ptx = nearest != wanted;
  // A cubin loads on any driver of the same major version, and PTX on none that is older.
  return Toolchain{
      &nvrtc, nearest, makes_ptx,
      makes_ptx ? nvrtc.version <= card.driver_version : nvrtc.version / 1000 <= card.driver_version / 1000};
}

}  // namespace

Toolchain toolchain_for(const Card& card) {
  std::optional<Toolchain> fallback;
  int oldest = INT_MAX;
  for (const std::string& file : nvrtc_files()) {
    const Nvrtc& nvrtc = nvrtc_in(file);
    if (!nvrtc.error.empty()) continue;
    oldest = std::min(oldest, nvrtc.version);
    const std::optional<Toolchain> toolchain = toolchain_of(nvrtc, card);
    if (toolchain && toolchain->suits_driver) return *toolchain;
    if (!fallback) fallback = toolchain;
  }
  if (fallback) return *fallback;
  if (oldest == INT_MAX) {
    throw UnsupportedError(
        fmt::format("CUDA kernels need NVRTC ({}): install NVIDIA's toolkit or its nvidia-cuda-nvrtc wheel, "
                    "or use the card through OpenCL",
                    nvrtc_error()));
  }
  throw UnsupportedError(fmt::format(
      "NVRTC {} no longer supports {}: use this card through OpenCL, or install an older toolkit too",
      version_text(oldest), card.architecture));
}

std::string nvrtc_error() {
  const auto works = [](const std::string& file) { return nvrtc_in(file).error.empty(); };
  if (std::ranges::any_of(nvrtc_files(), works)) return "";
  // One that is installed and cannot be used says more than one that is missing.
  const auto installed = std::ranges::find_if(
      nvrtc_files(), [](const std::string& file) { return nvrtc_in(file).version != 0; });
  return nvrtc_in(installed != nvrtc_files().end() ? *installed : nvrtc_files().front()).error;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace polykern::cuda
