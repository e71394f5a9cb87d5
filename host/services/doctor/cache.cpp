#include <fmt/core.h>

#include "host/services/capture/known_sources.hpp"
#include "host/services/doctor/checks.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"

namespace polykern {

ProgramListing list_cache(const RuntimeOptions& options) {
  const core::ProgramCache cache = core::ProgramCache::of(options);
  ProgramListing listing{cache.folder()};
  for (const std::string& key : cache.keys()) {
    const auto entry = cache.find(key).value_or(core::ProgramCache::Entry{key, "(damaged)", {}});
    listing.entries.push_back({key, entry.binary.size(), entry.label});
  }
  return listing;
}

ProgramListing clear_cache(const RuntimeOptions& options) {
  const core::ProgramCache cache = core::ProgramCache::of(options);
  ProgramListing listing = list_cache(options);
  for (const ProgramListing::Entry& entry : listing.entries) cache.evict(entry.key);
  services::KnownSources(options).trim(0);
  if (const std::size_t left = cache.keys().size(); left != 0) {
    throw InputError(fmt::format("{} programs in {} cannot be removed: check the folder's permissions", left,
                                 cache.folder().string()));
  }
  return listing;
}

void services::check_cache(const RuntimeOptions& options, Diagnosis& diagnosis) {
  if (options.cache_folder == "") return;
  const std::filesystem::path folder = core::ProgramCache::of(options).folder();
  try {
    if (folder.empty()) throw InputError("HOME is not set");
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    const os::AtomicFile never_committed(folder / "trial", core::kMiB);
    diagnosis.remarks.push_back(fmt::format("cache: {}, with {} programs", folder.string(),
                                            core::ProgramCache(folder).keys().size()));
  } catch (const InputError& error) {
    diagnosis.problems.push_back(
        {fmt::format("the cache cannot be written, so every run compiles again ({})", error.what()),
         os::advice::set_variable("POLYKERN_CACHE_DIR", os::advice::kFolderOfYours)});
  }
}

}  // namespace polykern
