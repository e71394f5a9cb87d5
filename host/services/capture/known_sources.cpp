#include "host/services/capture/known_sources.hpp"

#include <map>

#include "runtime/core/program_cache.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {

KnownSources::KnownSources(const RuntimeOptions& options)
    : folder_(options.cache_folder.value_or(core::ProgramCache::default_folder())) {
  if (!folder_.empty()) folder_ = std::filesystem::absolute(folder_ / "captured-sources");
}

std::filesystem::path KnownSources::prepare(const std::filesystem::path& otherwise) const {
  if (folder_.empty()) return otherwise;
  std::error_code ignored;
  for (const std::filesystem::path& folder : {folder_.parent_path(), folder_}) {
    if (std::filesystem::create_directories(folder, ignored)) os::make_private(folder);
  }
  return os::is_writable_folder(folder_) && os::is_private(folder_) ? folder_ : otherwise;
}

void KnownSources::trim(std::uintmax_t bytes) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> newest_first;
  for (const std::filesystem::path& file : os::entries_of(folder_))
    newest_first.emplace(std::filesystem::last_write_time(file, ignored), file);
  std::uintmax_t total = 0;
  for (const auto& [time, file] : newest_first) {
    total += std::filesystem::file_size(file, ignored);
    if (total >= bytes) std::filesystem::remove(file, ignored);
  }
}

}  // namespace polykern::services
