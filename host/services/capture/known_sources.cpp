#include "host/services/capture/known_sources.hpp"

#include <map>

#include "runtime/os/files.hpp"

namespace polykern::services {

namespace {

constexpr const char* kKnownSourcesFolder = "captured-sources";

}  // namespace

KnownSources::KnownSources(const RuntimeOptions& options) : cache_(core::ProgramCache::of(options)) {}

std::filesystem::path KnownSources::prepare(const std::filesystem::path& otherwise) const {
  const std::filesystem::path folder = cache_.private_folder(kKnownSourcesFolder);
  return folder.empty() ? otherwise : folder;
}

void KnownSources::trim(std::uintmax_t bytes) const {
  if (cache_.folder().empty()) return;
  std::error_code ignored;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> newest_first;
  for (const std::filesystem::path& file : os::entries_of(cache_.folder() / kKnownSourcesFolder))
    newest_first.emplace(std::filesystem::last_write_time(file, ignored), file);
  std::uintmax_t total = 0;
  for (const auto& [time, file] : newest_first) {
    total += std::filesystem::file_size(file, ignored);
    if (total >= bytes) std::filesystem::remove(file, ignored);
  }
}

}  // namespace polykern::services
