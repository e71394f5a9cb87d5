#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

namespace polykern::test {

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("the test cannot open " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A path that can be a word of a command on Windows too, where std::filesystem::path converts to wide text.
struct Path : std::filesystem::path {
  Path() = default;
  Path(std::filesystem::path plain) : path(std::move(plain)) {}
  operator std::string() const { return string(); }
};

/// A fresh folder, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::random_device random;
    do {
      path_ = std::filesystem::temp_directory_path() / ("polykern-test-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(path_));
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }
  Path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Writes a file, making folders as needed, and returns its path.
  Path write(const std::filesystem::path& name, std::string_view bytes) const {
    Path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }

 private:
  Path path_;
};

}  // namespace polykern::test
