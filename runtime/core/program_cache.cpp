#include "runtime/core/program_cache.hpp"

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/system.hpp"

namespace polykern::core {
namespace {

// An entry is this line, then lines for the digest of all that follows, the key and the label, then the
// binary.
constexpr std::string_view kMagic = "polykern program 1";
constexpr std::string_view kExtension = ".program";
constexpr std::size_t kLargestEntry = 256 * kMiB;

std::string_view take_line(std::string_view& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  return line;
}

std::filesystem::path default_cache_folder() {
  const std::string chosen = os::environment("POLYKERN_CACHE_DIR");
  return chosen.empty() ? os::cache_folder() : std::filesystem::path(chosen);
}

}  // namespace

ProgramCache ProgramCache::of(const RuntimeOptions& options) {
  return ProgramCache(options.cache_folder.value_or(default_cache_folder()));
}

std::string ProgramCache::encode(const Entry& entry) {
  std::string label = entry.label;
  std::ranges::replace(label, '\n', ' ');
  const std::string body = entry.key + '\n' + label + '\n' + entry.binary;
  return fmt::format("{}\n{}\n", kMagic, digest(body)) + body;
}

std::optional<ProgramCache::Entry> ProgramCache::decode(std::string_view bytes) {
  if (take_line(bytes) != kMagic) return std::nullopt;
  if (const std::string_view expected = take_line(bytes); expected != digest(bytes)) return std::nullopt;
  Entry entry;
  entry.key = take_line(bytes);
  entry.label = take_line(bytes);
  entry.binary = bytes;
  return entry;
}

std::optional<ProgramCache::Entry> ProgramCache::read(const std::string& key, bool must_be_private) const {
  std::error_code ignored;
  if (folder_.empty() || !std::filesystem::is_regular_file(path_of(key), ignored)) return std::nullopt;
  try {
    os::InputFile file(path_of(key));
    // The open file is asked, since its name may have come to mean another.
    if (must_be_private && !file.is_private()) throw InputError("others can write " + file.path().string());
    std::optional<Entry> entry = decode(file.read_rest(kLargestEntry));
    if (entry && entry->key == key) return entry;
    log(LogLevel::info, "ignoring the damaged cache entry {}", path_of(key).string());
  } catch (const Error& error) {
    log(LogLevel::info, "ignoring a cache entry: {}", error.what());
  }
  return std::nullopt;
}

std::string ProgramCache::why_not_private() const {
  std::error_code ignored;
  if (!std::filesystem::exists(folder_, ignored) || os::is_private(folder_)) return {};
  return fmt::format(
      "libraries are not loaded from the cache {}, since others can write there: make it yours alone ({}), "
      "or set POLYKERN_CACHE_DIR",
      folder_.string(), os::advice::kMakeFolderPrivate);
}

std::optional<ProgramCache::Entry> ProgramCache::find_private(const std::string& key) const {
  if (const std::string why = why_not_private(); !why.empty()) {
    warn_once({why});
    return std::nullopt;
  }
  return read(key, /*must_be_private=*/true);
}

std::filesystem::path ProgramCache::private_folder(const std::string& name) const {
  if (folder_.empty()) return {};
  const std::filesystem::path inner = std::filesystem::absolute(folder_ / name);
  for (const std::filesystem::path& folder : {folder_, inner}) {
    if (std::error_code ignored; std::filesystem::create_directories(folder, ignored))
      os::make_private(folder);
    if (!os::is_private(folder)) return {};
  }
  return os::is_writable_folder(inner) ? inner : std::filesystem::path();
}

void ProgramCache::store(const Entry& entry) const {
  if (folder_.empty()) return;
  try {
    std::error_code ignored;
    if (std::filesystem::create_directories(folder_, ignored)) os::make_private(folder_);
    evict(entry.key);  // the old entry may be read-only, or not a regular file
    os::write_file(path_of(entry.key), encode(entry));
    os::make_private(path_of(entry.key));
  } catch (const Error& error) {
    log(LogLevel::info, "not caching {}: {}", entry.label, error.what());
  }
}

void ProgramCache::evict(const std::string& key) const {
  std::error_code ignored;
  std::filesystem::remove(path_of(key), ignored);
}

std::vector<std::string> ProgramCache::keys() const {
  std::vector<std::string> found;
  for (const std::filesystem::path& file : os::entries_of(folder_)) {
    if (file.extension() == kExtension) found.push_back(file.stem().string());
  }
  return found;
}

std::filesystem::path ProgramCache::path_of(const std::string& key) const {
  return folder_ / (key + std::string(kExtension));
}

}  // namespace polykern::core
