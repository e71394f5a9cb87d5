#pragma once

#include <filesystem>
#include <optional>
#include <polykern/runtime.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::core {

/// Built programs on disk, a file each. Entries are written atomically and checked before a driver sees them,
/// so processes share the folder with no locks, and no failure here costs more than a rebuild.
class ProgramCache {
 public:
  struct Entry {
    std::string key;
    std::string label;  ///< The device and source, for people.
    std::string binary;
  };

  /// The one that they name, or the default one.
  static ProgramCache of(const RuntimeOptions& options);
  /// With an empty path, nothing is kept.
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::optional<Entry> find(const std::string& key) const { return read(key, /*must_be_private=*/false); }
  /// As `find`, unless another user could have written the entry.
  std::optional<Entry> find_private(const std::string& key) const;
  /// Why `find_private` finds nothing here, and what to do; empty if it may.
  std::string why_not_private() const;
  /// Makes a folder within it that only the user can write to. Empty if there can be none.
  std::filesystem::path private_folder(const std::string& name) const;
  void store(const Entry& entry) const;
  void evict(const std::string& key) const;
  /// The keys of the entries on disk, damaged ones too.
  std::vector<std::string> keys() const;

  static std::string encode(const Entry& entry);
  /// Empty if the bytes are not a whole, undamaged entry.
  static std::optional<Entry> decode(std::string_view bytes);

 private:
  std::optional<Entry> read(const std::string& key, bool must_be_private) const;
  std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace polykern::core
